"""Getting sound to the audio device."""
