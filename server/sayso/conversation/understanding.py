"""From a request to its words, and to the instant command that they are, if any."""

from dataclasses import dataclass

from sayso.audio.pcm import HEARING_RATE
from sayso.conversation.context import Context
from sayso.conversation.request import Typed
from sayso.deciding.commands import Match, hear_command, may_mean_off
from sayso.hearing.speech import Speech
from sayso.plain import whole_characters
from sayso.ports import Transcript
from sayso.tools.toolbox import Toolbox

MAX_HEARD_CHARACTERS = 4000  # twice what anyone says in the longest turn


@dataclass(frozen=True)
class Heard:
    text: str
    match: Match | None = None
    is_unfinished: bool = False


async def understand(context: Context, request: Speech | Typed, toolbox: Toolbox) -> Heard:
    """Raises ProviderError."""
    commands, previous = context.assistant.commands, context.previous_match
    language, seconds = context.manner.language, 0.0
    if isinstance(request, Typed):
        transcript = Transcript(request.text)
    else:
        utterance = request.utterance
        transcript = await context.assistant.providers.recognizer.transcribe(utterance, language)
        transcript = context.listener.request_in(transcript)
        seconds = sum(map(len, utterance.items)) / HEARING_RATE
    text = whole_characters(transcript.text[:MAX_HEARD_CHARACTERS]).strip()
    if any(skill.overrules(text) for skill in context.skills):
        return Heard(text, is_unfinished=commands.is_unfinished(text))
    match = commands.match(text, previous)
    if match and await may_mean_off(transcript, match):
        return Heard("")  # the model would only read the same doubtful words
    if match or isinstance(request, Typed):
        return Heard(text, match)
    misheard = await hear_command(commands, transcript, seconds, toolbox, language, previous)
    if misheard:
        return Heard(*misheard)
    may_be_unfinished = any(map(commands.is_unfinished, (text, *transcript.other_endings)))
    return Heard(text, is_unfinished=may_be_unfinished or transcript.is_fragment)
