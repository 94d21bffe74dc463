"""What planning knows about the device: its tools, its state and what we did to it before."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from sayso.deciding.commands.steps import Step
from sayso.tools.toolbox import Call, Toolbox, ToolError

LOWEST = 5  # "down" stops here: only "off" and "mute" reach nothing


@dataclass(frozen=True)
class Glow:
    """What we last set a light to, for boards that cannot report it."""

    power: bool = True
    color: str = "white"
    level: int = 100
    blinking: bool = False


@dataclass
class CommandMemory:
    """Lasts for one conversation."""

    glow: Glow | None = None
    volume_before_mute: int | None = None

    def notice(self, call: Call) -> None:
        """Take note of a call that no instant command made, such as the model's."""
        if call.name.startswith(("self.light.", "self.led_strip.")) and ".get_" not in call.name:
            self.glow = None


@dataclass(frozen=True)
class Action:
    """One step, in this device's terms."""

    calls: tuple[Call, ...]
    reply: str | None = None  # a key of `replies`, where the step itself does not tell
    undo: tuple[Call, ...] | None = None
    glow: Glow | None = None
    volume_before_mute: int | None = None


@dataclass(frozen=True)
class Device:
    toolbox: Toolbox
    read: Callable[[str], Awaitable[str]]
    memory: CommandMemory

    def has(self, name: str) -> bool:
        return self.toolbox.get(name) is not None

    def accepts(self, call: Call) -> bool:
        """A maker may have given a familiar name to a tool with other arguments."""
        if (tool := self.toolbox.get(call.name)) is None:
            return False
        known = tool.schema.get("properties", call.arguments)
        return set(tool.schema.get("required", ())) <= call.arguments.keys() <= set(known)

    async def state(self, name: str, *path: str) -> object:
        """Part of a tool's JSON answer. None if the tool or that part is missing, or it fails."""
        if not self.has(name):
            return None
        try:
            value = json.loads(await self.read(name))
        except ToolError, ValueError, RecursionError:
            return None
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    async def level(self, name: str, *path: str, highest: int = 100) -> int | None:
        value = await self.state(name, *path)
        return value if type(value) is int and 0 <= value <= highest else None


def moved(level: int, change: int, lowest: int = LOWEST, highest: int = 100) -> int:
    return max(min(level, lowest), min(highest, level + change))


def switches_off(step: Step) -> bool:
    return step.power is False or step.level == 0
