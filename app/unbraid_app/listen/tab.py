"""Stacks the lanes on one time axis. Other parts extend it through `extensions` and `add_strip`."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QFrame, QMenu, QScrollArea, QStackedWidget, QWidget

from unbraid_app.listen.actions import ListenActions
from unbraid_app.listen.headers import MixtureHeader, TrackHeader
from unbraid_app.listen.lane import FrequencyAxis, Lane
from unbraid_app.listen.scales import ColourBar, Overview, Ruler
from unbraid_app.listen.strip import AXIS_WIDTH, HEADER_WIDTH, Extensions, SelectTool, Strip
from unbraid_app.listen.transport_bar import TransportBar
from unbraid_app.listen.welcome import Welcome
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import column, holding, label, row

_GAP = 4


class ListenTab(QStackedWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, self._actions = services, ListenActions(services)
        self.extensions = Extensions(tools=[SelectTool()], menus=[self._fill_menu])
        self.mixture_lane = Lane(services, self.extensions, None)
        self.lanes: dict[str, Lane] = {}
        self.headers: dict[str, TrackHeader] = {}
        """The tracks' lanes and headers, by source id."""
        self.tool_row = row()
        """Above the lanes, for other parts' buttons."""
        self.transport_bar = TransportBar(services)
        self._track_rows: list[QWidget] = []

        self._stack = column(spacing=_GAP)
        self._stack.addWidget(_lane_row(MixtureHeader(services), self.mixture_lane), 1)
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setAccessibleName("Lanes")
        self._scroller.setWidget(holding(self._stack))
        self._above, self._below = column(spacing=2), column(spacing=2)
        for title, kind in (("Overview", Overview), ("Time, min:s", Ruler)):
            heading = holding(row(label(title, "muted")))
            self._above.addWidget(_strip_row(heading, kind(services, self.extensions)))
        page = column(self.tool_row, self._above, spacing=2)
        page.addLayout(row(self._scroller, ColourBar(), spacing=0), 1)
        page.addLayout(self._below)
        page.addWidget(self.transport_bar)
        page.setContentsMargins(6, 6, 0, 0)
        self.addWidget(Welcome(services))
        self.addWidget(holding(page))
        services.add_tab(self, "Listen")

        self._scroller.verticalScrollBar().rangeChanged.connect(self._align)
        services.mixture_picture.changed.connect(self._follow)
        services.choice.changed.connect(self._follow)
        self._align()

    def add_strip(self, header: QWidget, strip: Strip) -> QWidget:
        """Put a strip under the lanes, and return its row, which may be hidden."""
        made = _strip_row(header, strip)
        self._below.addWidget(made)
        return made

    def repaint_strips(self) -> None:
        """Call this when an overlay has something new to show."""
        for strip in self.findChildren(Strip):
            strip.update()

    def _follow(self) -> None:
        services = self._services
        incoming, result = services.mixture_picture.incoming, services.choice.result
        self.setCurrentIndex(1 if incoming or services.document.project.mixture else 0)
        strands = result.model.strands if result and not incoming else ()
        if [strand.id for strand in strands] == list(self.lanes):
            return
        for old in self._track_rows:
            self._stack.removeWidget(old)
            old.hide()
            old.deleteLater()
        self.lanes, self.headers, self._track_rows = {}, {}, []
        for number, strand in enumerate(strands, 1):
            self.lanes[strand.id] = lane = Lane(services, self.extensions, strand.id)
            self.headers[strand.id] = header = TrackHeader(services, strand, number)
            lane.setAccessibleName(f"Spectrogram of track {number}")
            self._track_rows.append(_lane_row(header, lane))
            self._stack.addWidget(self._track_rows[-1], 1)

    def _align(self) -> None:
        """Make the strips outside the scroll area end where the lanes do."""
        bar = self._scroller.verticalScrollBar()
        right = ColourBar.WIDTH + (bar.sizeHint().width() if bar.maximum() else 0)
        for strips in (self._above, self._below):
            strips.setContentsMargins(0, 0, right, 0)

    def _fill_menu(self, strip: Strip, at: QPointF, menu: QMenu) -> None:
        names = "Preview the Selection", "Zoom to the Selection", "Show the Whole", "Select Nothing"
        menu.addActions([self._services.commands[name] for name in names])


def _lane_row(header: QWidget, lane: Lane) -> QWidget:
    header.setFixedWidth(HEADER_WIDTH)
    layout = row(header, FrequencyAxis(lane), spacing=0)
    layout.addWidget(lane, 1)
    return holding(layout)


def _strip_row(heading: QWidget, strip: Strip) -> QWidget:
    heading.setFixedWidth(HEADER_WIDTH + AXIS_WIDTH)
    heading.setContentsMargins(4, 0, 0, 0)
    layout = row(heading, spacing=0)
    layout.addWidget(strip, 1)
    return holding(layout)
