"""Timers, personas and memory, joined to an assistant."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from sqlalchemy import Engine

from sayso.conversation.assistant import Assistant
from sayso.language import LANGUAGES
from sayso.providers.voices.chosen import Voices
from sayso.skills.memory import Memory
from sayso.skills.personas import Personas
from sayso.skills.phrasebook import phrasebook
from sayso.skills.timers.ringer import Ringer
from sayso.skills.timers.skill import Timers
from sayso.storage.memory import MemoryStore
from sayso.storage.personas import PersonaStore
from sayso.storage.timers import TimerStore


@asynccontextmanager
async def built_in_skills(
    assistant: Assistant, database: Engine, voices: Voices
) -> AsyncIterator[None]:
    """Timers ring for as long as the block runs."""
    for language in LANGUAGES:
        phrasebook(language)  # compiled now, not during the first turn
    timers, zone = TimerStore(database), assistant.config.timezone
    ringer = Ringer(database, assistant.switchboard, zone)
    assistant.skills += [
        partial(Timers, timers, ringer, zone),
        partial(Memory, MemoryStore(database)),
        # Last, since the reading partner takes whatever resembles its sentence.
        partial(Personas, PersonaStore(database), voices, assistant.usual_manner()),
    ]
    async with ringer.running():
        yield
