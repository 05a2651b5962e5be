"""Playing what is picked in the list of speakers."""

from PySide6.QtCore import QObject

from unbraid.audio.sound import Sound
from unbraid_app.shell.services import Services
from unbraid_app.speakers.tree import SpeakerTree


class Audition(QObject):
    def __init__(self, services: Services, tree: SpeakerTree) -> None:
        super().__init__(tree)
        self._services, self._tree = services, tree
        self.action = services.commands.add(
            "Speakers",
            "Play Recording",
            self._play,
            "Ctrl+R",
            group=20,
            icon=lambda: "stop" if self._is_playing() else "play",
            tip="Play the picked recording, or the speaker's next mark",
            why_not=self._why_not,
        )

    def _sound(self) -> Sound | None:
        """Return the picked recording, or the picked speaker's first."""
        sounds = speaker.sounds if (speaker := self._tree.speaker) else ()
        return next(iter(sounds[self._tree.recording or 0 :]), None)

    def _is_playing(self) -> bool:
        return self._sound() is not None and self._services.player.sound is self._sound()

    def _play(self) -> None:
        services, speaker = self._services, self._tree.speaker
        if self._is_playing():
            services.player.stop()
        elif sound := self._sound():
            services.player.play_sound(sound)
        elif speaker and (marks := speaker.marks):
            now = services.timeline.selection
            services.mixer.hear_mixture()
            services.transport.play(next((m for m in marks if now and m > now), marks[0]))

    def _why_not(self) -> str | None:
        speaker = self._tree.speaker
        heard = speaker and (speaker.sounds or speaker.marks)
        return self._services.player.why_silent if heard else "Pick a speaker or a recording."
