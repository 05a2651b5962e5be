"""The commands that play, pick a track, zoom and select."""

from functools import partial

from PySide6.QtCore import QObject

from unbraid.audio.sound import Span
from unbraid_app.model.choice import SLOTS
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import plain_title

SKIP_SECONDS, STEP_SECONDS, ZOOM_STEP = 2, 0.1, 2


class ListenActions(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services = services
        self._add_transport()
        self._add_hearing()
        self._add_view()
        self._add_selecting()
        self._devices = services.commands.menu("Listen/Output Device", 90)
        self._devices.aboutToShow.connect(self._list_devices)
        services.player.device = str(services.memory.value("output", ""))

    def _add_transport(self) -> None:
        services, transport = self._services, self._services.transport
        add = partial(services.commands.add, "Listen", group=10, why_not=services.why_no_mixture)
        add(
            "Play or Pause",
            transport.toggle,
            "Space",
            icon=lambda: "pause" if services.player.feed else "play",
            why_not=lambda: None if services.player.feed else transport.why_not_play(),
        )
        add("Stop", transport.stop, "Shift+Space", icon="stop")
        add(
            "Loop",
            lambda: transport.set_looping(not transport.looping),
            "L",
            icon="loop",
            tip="Repeat the selection, or the whole",
            checked=lambda: transport.looping,
        )
        add("Skip Back", partial(self._skip, -SKIP_SECONDS), ",")
        add("Skip Forward", partial(self._skip, SKIP_SECONDS), ".")
        add("Step Back", partial(self._skip, -STEP_SECONDS), "Shift+,")
        add("Step Forward", partial(self._skip, STEP_SECONDS), "Shift+.")
        add("Go to the Start", partial(transport.seek, 0), "Home")

    def _add_hearing(self) -> None:
        services, mixer, add = self._services, self._services.mixer, self._services.commands.add
        add(
            "Listen",
            "Hear the Mixture",
            lambda: mixer.hear_mixture(not mixer.mix.on_mixture),
            "0",
            group=20,
            short="Hear",
            checked=lambda: mixer.mix.on_mixture or not services.choice.result,
            why_not=services.why_no_result,
        )
        add(
            "Listen",
            "Hear All Tracks",
            mixer.hear_all,
            "T",
            group=20,
            why_not=services.why_no_result,
        )
        for number in range(1, 10):
            add(
                "Listen/Hear One Track",
                f"Track {number}",
                partial(self._hear, number),
                str(number),
                group=20,
                why_not=partial(self._why_no_track, number),
            )
        for slot in SLOTS:
            add(
                "Listen",
                f"Result {slot}",
                partial(services.choice.switch, slot),
                slot,
                group=30,
                short=slot,
                checked=partial(self._is_shown, slot),
                why_not=partial(self._why_no_slot, slot),
            )

    def _add_view(self) -> None:
        services, timeline = self._services, self._services.timeline
        view = partial(services.commands.add, "View", group=10, why_not=services.why_no_mixture)
        view("Zoom In", partial(timeline.zoom, ZOOM_STEP), "Ctrl+=; Ctrl++", icon="zoom-in")
        view("Zoom Out", partial(timeline.zoom, 1 / ZOOM_STEP), "Ctrl+-", icon="zoom-out")
        view("Show the Whole", timeline.show_all, "Ctrl+0", icon="fit")
        view(
            "Zoom to the Selection",
            lambda: timeline.show(timeline.selection or timeline.visible),
            "Z",
            why_not=services.why_no_selection,
        )

    def _add_selecting(self) -> None:
        services, timeline = self._services, self._services.timeline
        edit = partial(services.commands.add, "Edit", group=20, why_not=services.why_no_mixture)
        edit("Select All", lambda: timeline.select(Span(0, timeline.seconds)), "Ctrl+A")
        edit("Select from the Playhead", partial(self._select_at_playhead, begin=True), "[")
        edit("Select up to the Playhead", partial(self._select_at_playhead, begin=False), "]")
        edit(
            "Select Nothing",
            partial(timeline.select, None),
            "Esc",
            why_not=services.why_no_selection,
        )

    def _skip(self, seconds: float) -> None:
        self._services.transport.seek(self._services.timeline.playhead + seconds)

    def _select_at_playhead(self, *, begin: bool) -> None:
        timeline = self._services.timeline
        now, span = timeline.playhead, timeline.selection or Span(0, timeline.seconds)
        if begin:
            timeline.select(Span(now, span.stop if span.stop > now else timeline.seconds))
        else:
            timeline.select(Span(span.start if span.start < now else 0, now))

    def _hear(self, number: int) -> None:
        if result := self._services.choice.result:
            self._services.mixer.hear_only(result.model.ids[number - 1])

    def _why_no_track(self, number: int) -> str | None:
        result = self._services.choice.result
        if result and number > len(result.model.strands):
            return f"This result has {len(result.model.strands)} tracks."
        return self._services.why_no_result()

    def _is_shown(self, slot: str) -> bool:
        return slot == self._services.choice.slot and slot in self._services.choice.slots

    def _why_no_slot(self, slot: str) -> str | None:
        if slot in self._services.choice.slots:
            return None
        return self._services.why_no_result() or "Separate with another method to compare two."

    def _list_devices(self) -> None:
        player = self._services.player
        self._devices.clear()
        for name in ("", *player.devices):
            action = self._devices.addAction(plain_title(name or "System Default"))
            action.setCheckable(True)
            action.setChecked(name == (player.device if player.device in player.devices else ""))
            action.triggered.connect(partial(self._use_device, name))

    def _use_device(self, name: str, _: bool = False) -> None:
        services = self._services
        services.player.device = name
        services.memory.setValue("output", name)
        if services.transport.playing:
            services.transport.pause()
            services.transport.play()
