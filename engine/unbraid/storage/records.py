"""A project's manifest, and how its hints and results go into it and come out."""

import math
from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import Field, model_validator

from unbraid.audio.sound import Span
from unbraid.limits import MOST_SPEAKERS
from unbraid.nmf.problem import Layers
from unbraid.separation.hints import Box, Hint
from unbraid.separation.model import Model, Strand
from unbraid.separation.settings import METHODS, MOST_LAYERS, RANGES, Settings
from unbraid.storage.archive import Damaged, Reader, Record, StoredSamples, Writer
from unbraid.storage.locating import Reference
from unbraid.storage.project import Result

_Spans = list[tuple[float, float]]
_Members = Annotated[list[str], Field(min_length=1, max_length=MOST_LAYERS)]
_LAYER_SIZES = range(1, int(RANGES["layers"][1]) + 1)


class Embedded(StoredSamples):
    name: str
    fingerprint: str


class SpeakerRecord(Record):
    id: str = Field(min_length=1)
    name: str
    colour: int = Field(ge=0)
    sounds: list[int]
    marks: _Spans


class HintRecord(Record):
    source: str
    belongs: bool
    boxes: list[tuple[float, float | None, float, float | None]] = Field(min_length=1)
    """Start, stop, low and high. JSON has no infinity, so None stands for it."""

    @classmethod
    def of(cls, hint: Hint) -> Self:
        boxes = [(b.start, _bounded(b.stop), b.low, _bounded(b.high)) for b in hint.boxes]
        return cls(source=hint.source, belongs=hint.belongs, boxes=boxes)

    def hint(self) -> Hint:
        boxes = (Box(*(math.inf if edge is None else edge for edge in box)) for box in self.boxes)
        return Hint(self.source, self.belongs, tuple(boxes))


class StrandRecord(Record):
    id: str
    name: str
    learned: _Members
    layers: _Members
    profile: str
    marks: _Spans

    @classmethod
    def of(cls, strand: Strand, archive: Writer) -> Self:
        return cls(
            id=strand.id,
            name=strand.name,
            learned=[archive.array(layer) for layer in strand.learned],
            layers=[archive.array(layer) for layer in strand.layers],
            profile=archive.array(strand.profile),
            marks=as_pairs(strand.marks),
        )

    def strand(self, archive: Reader, bins: int) -> Strand:
        learned, layers = (_chain(archive, names, bins) for names in (self.learned, self.layers))
        profile = archive.array(self.profile, bins)
        return Strand(self.id, self.name, learned, layers, profile, as_spans(self.marks))


class ResultRecord(Record):
    id: str
    title: str
    method: str
    inputs: str
    settings: Settings
    strands: list[StrandRecord] = Field(min_length=2, max_length=MOST_SPEAKERS + 1)
    band: int = Field(ge=1)
    channel: str
    room_tone: float = Field(ge=0)

    @classmethod
    def of(cls, result: Result, archive: Writer) -> Self:
        model = result.model
        return cls(
            id=result.id,
            title=result.title,
            method=result.method,
            inputs=result.inputs,
            settings=model.settings,
            strands=[StrandRecord.of(strand, archive) for strand in model.strands],
            band=model.band,
            channel=archive.array(model.channel),
            room_tone=model.room_tone,
        )

    def result(self, archive: Reader) -> Result:
        bins = self.settings.transform.bins
        if self.band > bins:
            raise Damaged("a result's band is wider than its spectrum")
        _check_distinct("sources", [strand.id for strand in self.strands])
        strands = tuple(strand.strand(archive, bins) for strand in self.strands)
        channel = archive.array(self.channel, bins)
        model = Model(self.settings, strands, self.band, channel, self.room_tone)
        return Result(self.id, self.title, self.method, model, self.inputs)


class ProjectRecord(Record):
    sounds: list[Reference | Embedded]
    """The rest of the manifest names a sound by its place in this list."""
    mixture: int | None
    speakers: list[SpeakerRecord]
    other: bool
    method: str
    settings: Settings
    hints: list[HintRecord]
    strength: float = Field(ge=0, le=1)
    results: list[ResultRecord]
    truths: dict[str, int]

    @model_validator(mode="after")
    def _check(self) -> Self:
        used = [index for speaker in self.speakers for index in speaker.sounds]
        used += [*self.truths.values(), *([] if self.mixture is None else [self.mixture])]
        if not all(0 <= index < len(self.sounds) for index in used):
            raise Damaged("it uses a sound that it does not list")
        if self.results and self.mixture is None:
            raise Damaged("it has results but no mixture")
        if not {self.method, *(result.method for result in self.results)} <= METHODS.keys():
            raise Damaged("it names an unknown method")
        _check_distinct("speakers", [speaker.id for speaker in self.speakers])
        _check_distinct("results", [result.id for result in self.results])
        return self


def as_pairs(spans: Iterable[Span]) -> _Spans:
    return [(span.start, span.stop) for span in spans]


def as_spans(pairs: _Spans) -> tuple[Span, ...]:
    return tuple(Span(*pair) for pair in pairs)


def _bounded(edge: float) -> float | None:
    return None if edge == math.inf else edge


def _chain(archive: Reader, names: list[str], bins: int) -> Layers:
    """Read W1, W2, ..., each of which has a row for every column of the one before."""
    layers, rows = [], bins
    for name in names:
        layers.append(archive.array(name, rows, _LAYER_SIZES))
        rows = layers[-1].shape[1]
    return tuple(layers)


def _check_distinct(what: str, ids: list[str]) -> None:
    if len(set(ids)) < len(ids):
        raise Damaged(f"two of its {what} have the same id")
