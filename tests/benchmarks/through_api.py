"""Each feature through the Python API. A gap between reports is how long Cancel could wait."""

from stopwatch import Stopwatch

from unbraid import METHODS, Box, Hint, Separation, Source, fit_model, open_recording
from unbraid.lab.comparison import compare
from unbraid.lab.evaluation import evaluate
from unbraid.lab.experiments import Options, plan_experiment, run_experiment
from unbraid.lab.mixtures import align
from unbraid.separation.outputs import export_tracks
from unbraid.storage.project import Project, Result, Speaker
from unbraid.storage.project_file import open_project, save_project
from unbraid.storage.voice_file import open_voice, save_voice

GAP = "Longest between reports"


def timings(load):
    table = {}

    def timed(title, call, *arguments, **options):
        watch = Stopwatch()
        outcome = call(*arguments, **options, on_progress=watch.tick)
        table[title] = watch.stop()
        return outcome

    _separating(load, timed)
    _learning(load, timed)
    _measuring(load, timed)
    return table


def _enrolled(load):
    return [Speaker(path.stem, (open_recording(path),)) for path in load.enrolments]


def _separating(load, timed):
    mixture, speakers = timed("Open the recording", open_recording, load.long), _enrolled(load)
    model = timed("Fit `best`", fit_model, mixture, speakers)
    paths = {id_: load.folder / f"track-{id_}.wav" for id_ in model.ids}
    timed("Render and export", export_tracks, Separation(mixture, model), paths, overwrite=True)

    hint = Hint(model.ids[0], True, (Box(load.seconds / 2, load.seconds / 2 + 0.5, 0, 1000),))
    hinted = Separation(mixture, model, (hint,))
    timed("Render a hint's reach", hinted.render, *hinted.reach(hint.span))

    result, path = Result("1", "Best", "best", model, ""), load.folder / "api.unbraid"
    project = Project(mixture, tuple(speakers), hints=(hint,), results=(result,))
    timed("Save the project", save_project, path, project)
    timed("Open the project", open_project, path)


def _learning(load, timed):
    mixture = open_recording(load.enrolments[0])
    sources = [Source(path.stem, (open_recording(path),)) for path in load.truths]
    for method, settings in METHODS.items():
        timed(f"Learn and fit `{method}` †", fit_model, mixture, sources, settings)
    timed("Save a voice †", save_voice, load.folder / "api.voice", "a", sources[0].sounds)
    timed("Open the voice †", open_voice, load.folder / "api.voice")


def _measuring(load, timed):
    mixture, truths = open_recording(load.short), [open_recording(path) for path in load.truths]
    known = timed("Attach true sources †", align, mixture, truths)
    timed("Score two tracks †", evaluate, [mixture, mixture], truths, mixture, match="order")
    timed("Compare four methods †", compare, known, _enrolled(load), METHODS)
    plan = plan_experiment("transductive", load.corpus, Options(**load.experiment, ratios=(0,)))
    timed("An experiment", run_experiment, plan, load.folder / "api-experiment")
