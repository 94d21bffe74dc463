"""What the three stages share: the order of trying, the clock and each provider's record."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from sayso.errors import ProviderError
from sayso.ports import Provider
from sayso.providers.models import ModelUnavailable
from sayso.tasks import in_background

log = logging.getLogger(__name__)

REST_S = 30
RECENT_REQUESTS = 20
# One that trickles is given up once it is this many timeouts behind the slowest useful pace.
TIMEOUTS_BEHIND = 3


@dataclass
class Health:
    """How a provider has been doing, for people to read."""

    failures: int = 0
    last_error: str | None = None
    last_error_at: float | None = None  # Unix time
    # From the moment that an answer was due to its first piece.
    latencies_ms: deque[float] = field(default_factory=lambda: deque(maxlen=RECENT_REQUESTS))


@dataclass(eq=False)
class Member[P: Provider]:
    stage: str  # "asr", "llm" or "tts"
    name: str
    provider: P
    timeout_s: float | None
    is_embedded: bool = False
    is_loaded: bool = True
    health: Health = field(default_factory=Health)
    _rests_until: float = 0

    def __str__(self) -> str:
        return f"[{self.stage}] {self.name}"

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._rests_until

    def failed(self, error: Exception) -> ProviderError:
        """Record and log a failure, and return it as a sentence that is safe to show."""
        is_expected = isinstance(error, ProviderError)
        reason = str(error) if is_expected else f"It raised {type(error).__name__}; report this."
        log.warning("%s failed: %s", self, reason, exc_info=None if is_expected else error)
        self.health.failures += 1
        self.health.last_error, self.health.last_error_at = reason, time.time()
        self._rests_until = time.monotonic() + REST_S
        return error if isinstance(error, ProviderError) else ProviderError(reason)

    def answered(self, latency_s: float) -> None:
        self.health.latencies_ms.append(latency_s * 1000)
        self._rests_until = 0


class Attempt:
    """One request to one member, against its clock."""

    def __init__(self, member: Member[Any]) -> None:
        self._member = member
        self._first_due: float | None = None
        self._spare_s = self._most_spare_s = TIMEOUTS_BEHIND * (member.timeout_s or 0)
        self._due: float | None = None
        self.has_answered = False

    async def wait[T](
        self, output: Awaitable[T], due: Callable[[], Awaitable[object]] | None = None
    ) -> T:
        """Await the next output. Its clock starts now, or when `due` returns."""
        try:
            async with AsyncExitStack() as stack, asyncio.timeout(None) as clock:
                if due:
                    await stack.enter_async_context(in_background(self._start_when(due, clock)))
                else:
                    self._start(clock)
                return await output
        except TimeoutError as error:
            raise ProviderError(
                "It did not answer in time; check the service and the network, or raise timeout_s."
            ) from error
        finally:
            self._spare_s -= time.monotonic() - self._due if self._due else 0
            self._due = None

    def answered(self, worth_s: float = 0) -> None:
        """`worth_s`: the longest that this much output should take."""
        self._spare_s = min(self._spare_s + worth_s, self._most_spare_s)
        if not self.has_answered:
            self.has_answered = True
            self._member.answered(time.monotonic() - self._first_due if self._first_due else 0)

    async def _start_when(
        self, due: Callable[[], Awaitable[object]], clock: asyncio.Timeout
    ) -> None:
        await due()
        self._start(clock)

    def _start(self, clock: asyncio.Timeout) -> None:
        self._due = time.monotonic()
        self._first_due = self._first_due or self._due
        if timeout_s := self._member.timeout_s:
            clock.reschedule(asyncio.get_running_loop().time() + min(timeout_s, self._spare_s))


class Chain[P: Provider](Provider):
    def __init__(self, members: Sequence[Member[P]]) -> None:
        self.members = members

    async def start(self) -> None:
        """Raises ProviderError if no member is left. A service that is down may come back."""
        for member in self.members:
            try:
                await member.provider.start()
            except ProviderError as error:
                member.is_loaded = not (member.is_embedded or isinstance(error, ModelUnavailable))
                if not any(other.is_loaded for other in self.members):
                    raise
                member.failed(error)

    async def close(self) -> None:
        async with AsyncExitStack() as stack:
            for member in self.members:
                stack.push_async_callback(member.provider.close)

    def in_order(self) -> list[Member[P]]:
        """One that just failed goes behind the last, which never loses its place."""
        loaded = [member for member in self.members if member.is_loaded]
        return sorted(loaded, key=lambda member: member.is_resting and member is not loaded[-1])


class Failures:
    """The failures within one request. This is the boundary at which any exception is caught."""

    def __init__(self) -> None:
        self.errors: list[ProviderError] = []

    @contextmanager
    def of(self, member: Member[Any]) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 - a provider's bug must not cost the turn
            self.errors.append(member.failed(error))
