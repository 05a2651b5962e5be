"""New, Open and Recent. A project is read in full before the open one is given up."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from unbraid.progress import OnProgress
from unbraid.storage.locating import MissingAudio
from unbraid.storage.project import Project
from unbraid.storage.project_file import PROJECT_SUFFIX, OpenedProject, open_project
from unbraid_app.projects.missing import MissingDialog, Search
from unbraid_app.projects.saving import Saving, Then
from unbraid_app.shell.pickers import file_filter
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import plain_title

MOST_RECENT = 10


class Opening(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services, self._saving = services, services.part(Saving)
        add = partial(services.commands.add, "File", group=5)
        add("New Project", self._start_afresh, "Ctrl+N", why_not=services.why_busy)
        add("Open Project…", self._pick, "Ctrl+Shift+O")
        self._recent_menu = services.commands.menu("File/Recent Projects", 5)
        self._recent_menu.aboutToShow.connect(self._list_recent)
        self._saving.saved.connect(self._remember)
        services.loader.openers[PROJECT_SUFFIX] = self.open

    @property
    def recent(self) -> list[Path]:
        memory = self._services.memory
        memory.sync()  # another window may have added to it
        names = memory.value("recent", [], list)
        return [Path(name) for name in names] if isinstance(names, list) else []

    def open(self, path: Path) -> None:
        path = path.absolute()
        self.read(path, path, lambda: self._remember(path))

    def read(self, path: Path, home: Path | None, then: Then, search: Search | None = None) -> None:
        """Show the project in `path`, asking for audio that has moved. Save will write `home`."""
        services, document = self._services, self._services.document
        search, before = search or Search(), document.kept

        def work(on_progress: OnProgress) -> OpenedProject | MissingAudio:
            try:
                return open_project(
                    path,
                    search=search.places,
                    accept_changed=search.go_on,
                    skip_missing=search.go_on,
                    on_progress=on_progress,
                )
            except MissingAudio as missing:
                return missing

        def agreed(opened: OpenedProject) -> None:
            if document.kept is not before and document.path == path:
                self.read(path, home, then, search)  # it was saved over since it was read
                return
            # What is left of a project must not take the place of the whole at one keystroke.
            target = None if search.go_on else home
            document.reset(opened.project, target, modified=opened.differs or path != home)
            then()
            for warning in opened.warnings:
                services.notices.warn(warning)

        def done(outcome: OpenedProject | MissingAudio) -> None:
            if isinstance(outcome, MissingAudio):
                dialog = MissingDialog(services, outcome.missing, search)
                dialog.answered.connect(lambda wider: self.read(path, home, then, wider))
                dialog.open()
            else:
                self._saving.ask_first(lambda: agreed(outcome))

        services.jobs.run(f"Opening {path.name}", work, done)

    def _start_afresh(self) -> None:
        self._saving.ask_first(lambda: self._services.document.reset(Project()))

    def _pick(self) -> None:
        kinds = file_filter("Unbraid projects", [PROJECT_SUFFIX])
        if path := self._services.pickers.file("project", "Open a project", kinds):
            self.open(path)

    def _remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([path, *self.recent]))[:MOST_RECENT]
        self._services.memory.setValue("recent", [str(each) for each in paths])

    def _list_recent(self) -> None:
        menu, paths = self._recent_menu, self.recent
        menu.clear()
        for path in paths:
            action = menu.addAction(plain_title(f"{path.stem}  –  {path.parent}"))
            action.triggered.connect(lambda _=False, path=path: self.open(path))
        menu.addSeparator()
        clear = menu.addAction("Clear the List" if paths else "No Projects Yet")
        clear.setEnabled(bool(paths))
        clear.triggered.connect(lambda: self._services.memory.remove("recent"))
