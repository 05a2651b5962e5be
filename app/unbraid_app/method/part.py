"""The method chooser, Settings, Learn and Separate."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox

from unbraid.separation.settings import METHOD_TITLES, METHODS, Settings
from unbraid_app.method.dialog import SettingsDialog
from unbraid_app.model import edits
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import button, label, row


class MethodPart(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services, self._document = services, services.document
        add, separator = partial(services.commands.add, "Separate"), services.separator
        separate = add(
            "Separate",
            separator.separate,
            "Ctrl+Return; Ctrl+Enter",
            group=10,
            tip="Learn the voices, and take the mixture apart",
            why_not=separator.why_not_separate,
        )
        add(
            "Preview the Selection",
            self._preview,
            "Ctrl+Shift+Return; Ctrl+Shift+Enter",
            group=10,
            short="Preview",
            tip="Separate the selected stretch first, and play it",
            why_not=self._why_no_preview,
        )
        services.commands.add(
            "Lab",
            "Learn",
            separator.learn,
            "Ctrl+L",
            group=10,
            tip="Learn the speakers' bases. It needs no mixture",
            why_not=separator.why_not_learn,
        )
        self.chooser = QComboBox()
        self.chooser.setAccessibleName("Method")
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for method, title in METHOD_TITLES.items():
            self.chooser.addItem(title, method)
            choose, chosen = partial(self._choose, method), partial(self._method_is, method)
            services.commands.add("Separate/Method", title, choose, group=30, checked=chosen)
        settings = add(
            "Settings…", self._edit_settings, "Ctrl+,", group=30, icon="settings", short="Settings"
        )
        settings.setMenuRole(settings.MenuRole.NoRole)  # or macOS takes it for the application's
        services.frame.tools_right.addLayout(
            row(
                label("Method", "muted"),
                self.chooser,
                button(settings),
                button(separate, "primary"),
            )
        )
        self.chooser.activated.connect(lambda: self._choose(self.chooser.currentData()))
        services.document.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        project = self._document.project
        for index, (method, title) in enumerate(METHOD_TITLES.items()):
            custom = method == project.method and project.settings != METHODS[method]
            self.chooser.setItemText(index, f"{title}, custom" if custom else title)
        self.chooser.setCurrentIndex(self.chooser.findData(project.method))

    def _method_is(self, method: str) -> bool:
        return self._document.project.method == method

    def _choose(self, method: str) -> None:
        if not self._method_is(method):
            self._document.edit("Choose Method", edits.with_method(self._document.project, method))

    def _edit_settings(self) -> None:
        project = self._document.project
        dialog = SettingsDialog(self._services.frame, project.method, project.settings)
        dialog.chosen.connect(self._set_settings)
        dialog.open()

    def _set_settings(self, settings: Settings) -> None:
        self._document.edit("Change Settings", replace(self._document.project, settings=settings))

    def _is_up_to_date(self) -> bool:
        project, result = self._document.project, self._services.choice.result
        return bool(
            result and not project.is_stale(result) and result.model.settings == project.settings
        )

    def _why_no_preview(self) -> str | None:
        services = self._services
        unready = None if self._is_up_to_date() else services.separator.why_not_separate()
        return unready or services.why_no_selection()

    def _preview(self) -> None:
        services, span = self._services, self._services.timeline.selection

        def play() -> None:
            services.mixer.hear_mixture(False)
            services.transport.play(span)

        if self._is_up_to_date():
            play()
        else:
            services.separator.separate(then=play)
