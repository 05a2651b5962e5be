"""Changes to a project, as pure functions. `Document.edit` makes one undoable."""

import itertools
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from unbraid.audio.sound import Sound, Span
from unbraid.audio.spans import merge, subtract
from unbraid.files import distinct_names
from unbraid.limits import check_speakers
from unbraid.separation.hints import Hint
from unbraid.separation.model import Model
from unbraid.separation.settings import METHOD_TITLES, METHODS
from unbraid.storage.project import Project, Result, Speaker
from unbraid_app.model.timeline import meet


def with_mixture(project: Project, mixture: Sound) -> Project:
    """Keep the speakers, and drop all that belonged to the old mixture."""
    speakers = tuple(replace(speaker, marks=()) for speaker in project.speakers)
    return replace(project, mixture=mixture, speakers=speakers, hints=(), results=(), truths={})


def with_new_speaker(project: Project, name: str = "", sounds: Sequence[Sound] = ()) -> Project:
    """Add a speaker at the end, with a name and a colour that no other has."""
    check_speakers(len(project.speakers) + 1)
    colours = {speaker.colour for speaker in project.speakers}
    colour = next(place for place in itertools.count() if place not in colours)
    names = [speaker.name for speaker in project.speakers]
    name = distinct_names([*names, name or f"Speaker {colour + 1}"])[-1]
    speaker = Speaker(name, tuple(sounds), id=uuid.uuid4().hex, colour=colour)
    return replace(project, speakers=(*project.speakers, speaker))


def with_speaker_changed(project: Project, id_: str, **changes: Any) -> Project:
    speakers = (replace(each, **changes) if each.id == id_ else each for each in project.speakers)
    return replace(project, speakers=tuple(speakers))


def without_speaker(project: Project, id_: str) -> Project:
    return replace(
        project,
        speakers=tuple(speaker for speaker in project.speakers if speaker.id != id_),
        hints=tuple(hint for hint in project.hints if hint.source != id_),
        truths={key: sound for key, sound in project.truths.items() if key != id_},
    )


def with_method(project: Project, method: str) -> Project:
    return replace(project, method=method, settings=METHODS[method])


def with_new_result(project: Project, model: Model, method: str, inputs: str) -> Project:
    """Add a result at the end. `inputs` is `Project.inputs` as it was when fitting began."""
    title = METHOD_TITLES[method] + ("" if model.settings == METHODS[method] else ", custom")
    taken = {result.title for result in project.results}
    numbered = (f"{title} ({number})" for number in itertools.count(2))
    title = next(each for each in itertools.chain([title], numbered) if each not in taken)
    result = Result(uuid.uuid4().hex, title, method, model, inputs)
    return replace(project, results=(*project.results, result))


def without_result(project: Project, id_: str) -> Project:
    return replace(project, results=tuple(each for each in project.results if each.id != id_))


def with_mark(project: Project, id_: str, span: Span) -> Project:
    """Give a stretch to one speaker alone. It joins their marks that it touches."""
    return with_marks_added(without_marks(project, span), id_, [span])


def with_marks_added(project: Project, id_: str, spans: Iterable[Span]) -> Project:
    """Add to a speaker's marks, which may then overlap those of others."""
    marks = next(speaker.marks for speaker in project.speakers if speaker.id == id_)
    return with_speaker_changed(project, id_, marks=merge([*marks, *spans]))


def without_marks(project: Project, span: Span, id_: str | None = None) -> Project:
    """Cut a stretch out of one speaker's marks, or out of everyone's."""
    for speaker in project.speakers:
        if id_ in (None, speaker.id) and any(meet(mark, span) for mark in speaker.marks):
            marks = subtract(speaker.marks, [span])
            project = with_speaker_changed(project, speaker.id, marks=marks)
    return project


def with_named_marks(project: Project, marks: Mapping[str, Sequence[Span]]) -> Project:
    """Add marks to the speakers with these names, and add the speakers who are new."""
    ids = {speaker.name: speaker.id for speaker in project.speakers}
    check_speakers(len(ids.keys() | marks.keys()))
    for name, spans in marks.items():
        if name not in ids:
            project = with_new_speaker(project, name)
        project = with_marks_added(project, ids.get(name, project.speakers[-1].id), spans)
    return project


def with_hint(project: Project, hint: Hint) -> Project:
    return replace(project, hints=(*project.hints, hint))


def without_hints(project: Project, gone: Iterable[Hint]) -> Project:
    identities = set(map(id, gone))  # hashing a stroke would read all its boxes
    return replace(project, hints=tuple(h for h in project.hints if id(h) not in identities))
