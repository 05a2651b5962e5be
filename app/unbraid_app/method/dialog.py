"""The Settings dialog. The engine judges what is valid."""

from dataclasses import asdict, fields

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QFormLayout, QGridLayout, QWidget

from unbraid.audio.transform import Transform
from unbraid.errors import UnbraidError
from unbraid.separation.settings import METHOD_TITLES, METHODS, Settings
from unbraid_app.method.fields import GROUPS, Editor, Field
from unbraid_app.shell.dialog import Dialog
from unbraid_app.shell.widgets import label, plain_tip


class SettingsDialog(Dialog):
    chosen = Signal(Settings)

    def __init__(self, parent: QWidget, method: str, settings: Settings) -> None:
        super().__init__(parent, f"Settings for {METHOD_TITLES[method]}", width=0)
        self.editors: dict[str, Editor] = {}
        grid = QGridLayout()
        grid.setSpacing(24)
        for place, (title, members) in enumerate(GROUPS.items()):
            grid.addLayout(self._form(title, members), *divmod(place, 2))
        self.ok = self.add_button("OK", self.accept)
        self.ok.setDefault(True)
        self.reset = self.add_button(
            f"Reset to {METHOD_TITLES[method]}",
            lambda: self._fill(METHODS[method]),
            QDialogButtonBox.ButtonRole.ResetRole,
        )
        self.lay_out(grid)
        self._fill(settings)
        for editor in self.editors.values():
            editor.edited.connect(self._check)

    def accept(self) -> None:
        self.chosen.emit(self._settings())
        super().accept()

    def _form(self, title: str, members: list[Field]) -> QFormLayout:
        form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
        form.addRow(label(title, "heading"))
        for field in members:
            self.editors[field.name] = editor = field.make(field)
            editor.widget.setToolTip(plain_tip(field.tip))
            editor.widget.setAccessibleName(field.title)
            if isinstance(editor.widget, QCheckBox):
                form.addRow(editor.widget)
            else:
                form.addRow(field.title, editor.widget)
        return form

    def _fill(self, settings: Settings) -> None:
        values = asdict(settings) | asdict(settings.transform)
        for name, editor in self.editors.items():
            editor.set(values[name])
        self._check()

    def _settings(self) -> Settings:
        values = {name: editor.get() for name, editor in self.editors.items()}
        transform = Transform(**{size.name: values.pop(size.name) for size in fields(Transform)})
        return Settings(transform=transform, **values)

    def _check(self) -> None:
        try:
            self._settings()
            self.complain(None)
        except UnbraidError as error:
            self.complain(str(error))
        self.ok.setEnabled(not self.problem.text())
