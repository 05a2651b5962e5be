"""What the window does before it appears."""

from unbraid_app.window import launch


def test_a_refiner_that_cannot_be_loaded_does_not_stop_the_start(monkeypatch):
    def refuse():
        raise RuntimeError("Unsupported model IR version")

    monkeypatch.setattr(launch, "load_refiner", refuse)
    launch._load_libraries()
