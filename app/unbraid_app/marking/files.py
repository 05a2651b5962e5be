"""Label files: marks come from them, and marks and who spoke when go to them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from unbraid.audio.labels import Label, read_labels, write_labels
from unbraid.audio.sound import Sound, Span
from unbraid.errors import UnbraidError
from unbraid.progress import OnProgress
from unbraid.separation.marking import marks_by_name, overrun_warning
from unbraid_app.model import edits
from unbraid_app.shell.pickers import file_filter
from unbraid_app.shell.services import Services
from unbraid_app.wording import counted

FORMATS = {".txt": "Audacity Labels", ".rttm": "RTTM"}
Gather = Callable[[OnProgress], list[Label]]
"""Runs on a worker."""


class LabelFiles(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services, self._document = services, services.document
        services.loader.openers.update(dict.fromkeys(FORMATS, self.import_marks))
        services.commands.add(
            "File",
            "Import Labels…",
            self._pick,
            "Ctrl+I",
            group=10,
            tip="Take marks from Audacity labels or an RTTM file",
            why_not=services.why_no_mixture,
        )
        self.add_export("Marks", self._gather_marks, self._why_no_marks, group=70)

    def add_export(
        self,
        what: str,
        prepare: Callable[[], Gather],
        why_not: Callable[[], str | None],
        *,
        group: int = 60,
        shortcut: str = "",
    ) -> list[QAction]:
        """Add a command for each format. `prepare` takes what it needs from the window's state."""
        self._services.commands.menu("File/Export Labels", 60)
        return [
            self._services.commands.add(
                "File/Export Labels",
                f"{what} as {title}…",
                partial(self._export, what.lower(), suffix, prepare),
                keys,
                group=group,
                why_not=why_not,
            )
            for (suffix, title), keys in zip(FORMATS.items(), (shortcut, ""), strict=True)
        ]

    def import_marks(self, path: Path) -> None:
        def work(_: OnProgress) -> tuple[Sound, dict[str, list[Span]], str | None]:
            project = self._document.project  # a mixture dropped with the labels is open by now
            if (mixture := project.mixture) is None:
                raise UnbraidError(f"Open the recording that {path.name} describes first.")
            labels = read_labels(path, recording=Path(mixture.name).stem)
            inside = [label for label in labels if label.span.start < mixture.seconds]
            if not inside:
                raise UnbraidError(f"Every label in {path.name} lies past {mixture.name}'s end.")
            named = marks_by_name(inside, [speaker.name for speaker in project.speakers])
            marks = {
                name: [Span(span.start, min(span.stop, mixture.seconds)) for span in spans]
                for name, spans in named.items()
            }
            return mixture, marks, overrun_warning((label.span for label in labels), mixture)

        def done(outcome: tuple[Sound, dict[str, list[Span]], str | None]) -> None:
            mixture, marks, warning = outcome
            if mixture is self._document.project.mixture:
                marked = edits.with_named_marks(self._document.project, marks)
                self._document.edit("Import Labels", marked)
                count, notices = sum(map(len, marks.values())), self._services.notices
                told = f"Imported {counted(count, 'mark')} of {counted(len(marks), 'speaker')}."
                (notices.warn if warning else notices.tell)(f"{told} {warning or ''}".strip())

        self._services.jobs.run(f"Reading {path.name}", work, done)

    def _pick(self) -> None:
        kinds = file_filter("Audacity labels and RTTM", FORMATS)
        if path := self._services.pickers.file("labels", "Import labels", kinds):
            self.import_marks(path)

    def _export(self, what: str, suffix: str, prepare: Callable[[], Gather]) -> None:
        services, mixture = self._services, self._document.project.mixture
        recording, gather = Path(mixture.name).stem if mixture else "", prepare()

        def write(path: Path) -> None:
            def work(on_progress: OnProgress) -> str:
                labels = gather(on_progress)
                write_labels(path, labels, recording=recording)
                return f"Exported {counted(len(labels), 'label')} to {path}."

            services.jobs.run(f"Exporting {what}", work, services.notices.tell, writes=True)

        name = f"{recording}-{what.replace(' ', '-')}"
        services.pickers.save_as(
            "labels", f"Export {what}", name, suffix, write, kind=FORMATS[suffix], others=FORMATS
        )

    def _gather_marks(self) -> Gather:
        speakers = self._document.project.speakers
        return lambda _: [Label(span, each.name) for each in speakers for span in each.marks]

    def _why_no_marks(self) -> str | None:
        marked = any(speaker.marks for speaker in self._document.project.speakers)
        return None if marked else "There are no marks."
