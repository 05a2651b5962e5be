"""Train the refiner and learn the background voice. `docs/refiner.md` has the command."""
