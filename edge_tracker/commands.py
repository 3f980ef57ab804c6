"""The commands that every link accepts, with their replies and the events that go the other way."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec

from edge_tracker.errors import CommandError
from edge_tracker.frame import Frame

LARGEST_COMMAND_BYTES = 1024
MOST_COMMANDS_A_SECOND = 50
MOST_TARGETS = 32

TargetId = Annotated[int, msgspec.Meta(ge=1)]
FrameNumber = Annotated[int, msgspec.Meta(ge=0)]
Share = Annotated[float, msgspec.Meta(ge=-1, le=1)]

logger = logging.getLogger(__name__)


class _Command(msgspec.Struct, tag_field="command", tag=str.lower, forbid_unknown_fields=True, frozen=True):
    @property
    def word(self) -> str:
        return str(self.__struct_config__.tag)


class Select(_Command, frozen=True):
    """Track a box, in place of the present targets or, with `add`, beside them. With `id`, correct that target."""

    box: tuple[float, float, float, float]
    add: bool = False
    id: TargetId | None = None
    frame: FrameNumber | None = None
    """The frame that the box was seen in, if that is not the present one."""


class Detections(_Command, frozen=True):
    """A detector's boxes. They correct the targets that they match and, with `start`, the others start targets."""

    frame: FrameNumber | None = None
    start: bool = True
    boxes: Annotated[tuple[tuple[float, float, float, float], ...], msgspec.Meta(max_length=MOST_TARGETS)] = ()


class Learn(_Command, frozen=True):
    """Track the object at a point: the centre of the frame unless `at` names another."""

    at: tuple[float, float] | None = None
    add: bool = False


class Forget(_Command, frozen=True):
    """Drop one target, or all of them."""

    id: TargetId | None = None


class Save(_Command, frozen=True):
    """Store a target under a name: the newest target unless `id` names another. A name in use needs `replace`."""

    name: str
    id: TargetId | None = None
    replace: bool = False


class Delete(_Command, frozen=True):
    """Remove a stored target."""

    name: str


class Load(_Command, frozen=True):
    """Search for a stored target."""

    name: str
    add: bool = False


class Status(_Command, frozen=True):
    """Ask for the targets, the stored names and the statistics."""


class SaveRecording(_Command, frozen=True, tag="record"):
    """Save the recorder's last seconds."""


class Pause(_Command, frozen=True):
    """Stop the rig, and keep it still until `resume`."""


class Resume(_Command, frozen=True):
    """Let the rig follow the target again."""


class Calibrate(_Command, frozen=True):
    """Measure the rig afresh, with a few small moves."""


class Turn(_Command, frozen=True):
    """Turn the view by shares of its width."""

    right: Share = 0
    down: Share = 0


SteeringCommand = Pause | Resume | Calibrate | Turn
Command = Select | Learn | Detections | Forget | Save | Delete | Load | Status | SaveRecording | SteeringCommand


class Play(_Command, frozen=True):
    """Pause a file, let one frame pass, or play it."""

    action: Literal["pause", "step", "play"]


class Checkpoint(_Command, frozen=True):
    """Keep the targets as they are now, under a key that the page has made up."""

    key: Annotated[str, msgspec.Meta(max_length=64)]


class Undo(_Command, frozen=True):
    """Drop the target `id`, and bring back those of the checkpoint that are then missing."""

    key: str
    id: TargetId | None = None


class SetPlaces(_Command, frozen=True):
    """Use other zones and another scale from the next frame on."""

    places: Any
    """A checked `storage.places.Places`, which this module may not import."""


PageCommand = Play | Checkpoint | Undo | SetPlaces
"""Only the web page sends these, so they may change between versions."""


class Reply(msgspec.Struct, omit_defaults=True, frozen=True):
    """The answer to one command. `command` is None where the text could not be read as one."""

    ok: bool
    command: str | None = None
    error: str | None = None
    id: int | None = None
    box: tuple[float, float, float, float] | None = None
    verdict: str | None = None
    details: dict[str, Any] | None = None


class Event(msgspec.Struct, omit_defaults=True, frozen=True):
    """`acquired`, `lost`, `entered` or `left` for a target; `no_signal` or `signal` for the source."""

    event: str
    frame: int
    time: float
    id: int | None = None
    zone: str | None = None
    marker: int | None = None
    """The number of the marker that the target began on."""


@dataclass(frozen=True, slots=True)
class Request:
    """A command that waits for its one reply."""

    command: Command | PageCommand
    reply_to: Callable[[Reply], None]
    seen_in: Frame | None = None

    def accept(self, **fields: Any) -> None:
        self._reply(Reply(ok=True, command=self.command.word, **fields))

    def refuse(self, reason: object) -> None:
        self._reply(Reply(ok=False, command=self.command.word, error=str(reason)))

    def _reply(self, reply: Reply) -> None:
        try:
            self.reply_to(reply)
        except Exception as error:  # A link's fault must not stop tracking.
            logger.error("the reply to %s could not be sent: %s", self.command.word, error)


Handlers = Mapping[type, Callable[[Request], None]]
"""Who answers each kind of command. A handler runs between frames on the loop's thread, and must not block.

It accepts or refuses the request, then or later. If it raises an `EdgeTrackerError`, the request is refused for it.
"""


def parse_command(text: bytes | str) -> Command:
    """Read a JSON command, such as `{"command": "select", "box": [10, 20, 40, 40]}`."""
    if len(text) > LARGEST_COMMAND_BYTES:
        raise CommandError(f"the command has {len(text)} bytes; the limit is {LARGEST_COMMAND_BYTES}")
    try:
        command: Command = msgspec.json.decode(text, type=Command)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise CommandError(f"bad command: {error}") from None
    return command
