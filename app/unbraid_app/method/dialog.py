"""The Settings dialog. The engine judges what is valid."""

from dataclasses import asdict, fields

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QWidget,
)

from unbraid.audio.transform import Transform
from unbraid.errors import UnbraidError
from unbraid.separation.settings import METHOD_TITLES, METHODS, Settings
from unbraid_app.method.fields import GROUPS, Editor, Field
from unbraid_app.shell.widgets import column, label, plain_tip


class SettingsDialog(QDialog):
    chosen = Signal(Settings)

    def __init__(self, parent: QWidget, method: str, settings: Settings) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Settings for {METHOD_TITLES[method]}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.editors: dict[str, Editor] = {}
        grid = QGridLayout()
        grid.setSpacing(24)
        for place, (title, members) in enumerate(GROUPS.items()):
            grid.addLayout(self._form(title, members), *divmod(place, 2))
        self.problem = label(role="problem", wrap=True)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel | kinds.Reset, self)
        self.ok, self.reset = buttons.button(kinds.Ok), buttons.button(kinds.Reset)
        self.reset.setText(f"Reset to {METHOD_TITLES[method]}")
        self.reset.clicked.connect(lambda: self._fill(METHODS[method]))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(grid, self.problem, buttons, margin=18, spacing=14))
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
            self.problem.clear()
        except UnbraidError as error:
            self.problem.setText(str(error))
        self.problem.setVisible(bool(self.problem.text()))
        self.ok.setEnabled(not self.problem.text())
