"""Edits the project at `argv[1]`, says when its draft is written, and waits to be killed."""

import sys
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QApplication

from unbraid_app.projects.recovery import Recovery
from unbraid_app.window.parts import assemble


def edit():
    if not window.document.modified:
        window.document.edit("Strength", replace(window.document.project, strength=0.875))


def report():
    if recovery.draft.file.exists():
        print("drafted", flush=True)


application, window = QApplication([]), assemble()
recovery = window.part(Recovery)
recovery.timer.setInterval(0)
recovery.jobs.changed.connect(report)
window.loader.open([Path(sys.argv[1])])
window.jobs.changed.connect(edit)
application.exec()
