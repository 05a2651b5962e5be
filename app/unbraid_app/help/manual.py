"""Shows the pages of `docs/`."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from unbraid_app.shell.dialog import Dialog
from unbraid_app.shell.widgets import row

_HERE = Path(__file__).parent
DOCS = _HERE / "docs" if (_HERE / "docs").is_dir() else _HERE.parents[2] / "docs"
"""Inside the package in a wheel, and at the root in a checkout."""
GUIDE, CREDITS = "user-guide.md", "credits.md"
_FIRST = GUIDE, "interview.md", "lab.md", "bases.md", "command.md"
_PICTURE, _PICTURE_WIDTH = "\N{OBJECT REPLACEMENT CHARACTER}", 680


class Page(QTextBrowser):
    """Qt's Markdown has no anchors at headings, cramped tables, and pictures at full size."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(18)

    def show_page(self, name: str, anchor: str = "") -> None:
        self.document().setBaseUrl(QUrl.fromLocalFile(f"{DOCS}/"))
        self.setMarkdown((DOCS / name).read_text(encoding="utf-8"))
        self._pad_tables()
        for block in self._blocks():
            self._space(block)
        if heading := next((each for each in self._blocks() if _anchor(each) == anchor), None):
            top = self.document().documentLayout().blockBoundingRect(heading).top()
            self.verticalScrollBar().setValue(round(top))

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return None
        image = QImage(self.document().baseUrl().resolved(name).toLocalFile())
        width = round(_PICTURE_WIDTH * self.devicePixelRatioF())
        if image.width() > width:
            image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(max(image.width() / _PICTURE_WIDTH, 1))
        return image

    def _blocks(self) -> list[QTextBlock]:
        document = self.document()
        return [document.findBlockByNumber(number) for number in range(document.blockCount())]

    def _pad_tables(self) -> None:
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                style = table.format()
                style.setCellPadding(5)
                style.setBorderBrush(self.palette().placeholderText())
                style.setBorderStyle(style.BorderStyle.BorderStyle_Solid)
                style.setTopMargin(8)
                style.setBottomMargin(8)
                table.setFormat(style)

    @staticmethod
    def _space(block: QTextBlock) -> None:
        style, cursor = block.blockFormat(), QTextCursor(block)
        if style.headingLevel():
            style.setTopMargin(18)
            style.setBottomMargin(6)
        elif not cursor.currentTable() and _PICTURE not in block.text():
            style.setLineHeight(115, style.LineHeightTypes.ProportionalHeight.value)
        cursor.setBlockFormat(style)


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Unbraid Manual", leave="Close")
        self.resize(1020, 620)
        pages = sorted(DOCS.glob("*.md"), key=_place)
        self._names = [page.name for page in pages]
        self.contents, self.page = QListWidget(), Page()
        self.contents.setSpacing(3)
        self.contents.setAccessibleName("Pages")
        self.contents.setFixedWidth(210)
        self.contents.addItems([_title(page) for page in pages])
        self.lay_out(row(self.contents, self.page))
        self.contents.currentRowChanged.connect(self._turn)
        self.page.anchorClicked.connect(self.follow)

    def follow(self, link: QUrl) -> None:
        name = link.fileName() or self._names[self.contents.currentRow()]
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        elif name in self._names:
            self.contents.setCurrentRow(self._names.index(name))
            if link.hasFragment():
                self.page.show_page(name, link.fragment())

    def _turn(self, index: int) -> None:
        self.page.show_page(self._names[index])


def _place(page: Path) -> tuple[int, str]:
    return _FIRST.index(page.name) if page.name in _FIRST else len(_FIRST), _title(page)


def _title(page: Path) -> str:
    return page.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ").replace("`", "")


def _anchor(block: QTextBlock) -> str | None:
    if not block.blockFormat().headingLevel():
        return None
    return re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
