"""Hears a short command that the recogniser wrote down wrongly.

The transcript, or the recogniser's guess in Mandarin, only suggests candidates that sound like it.
The sound then decides between them, the transcript itself, and whatever is near the winner.
"""

import re
from collections.abc import Sequence
from functools import partial

from sayso.deciding.commands.candidates import candidates_of, likeness
from sayso.deciding.commands.contest import MARGIN, Option, as_transcribed, winner
from sayso.deciding.commands.lights import LIGHT_TOOLS
from sayso.deciding.commands.matching import Commands
from sayso.deciding.commands.steps import Match, Step
from sayso.deciding.commands.words import Words
from sayso.language import HAN, LANGUAGES, Language, language_of
from sayso.ports import Transcript
from sayso.tools.toolbox import Toolbox

MAX_SECONDS = 6
MAX_CHARACTERS = 60
MAX_CANDIDATES = 6
PER_TEMPLATE = 2  # or one phrasing, with each colour and number, would crowd out the rest
BRIEF_SYLLABLES = 3  # up to here the transcript may be nothing like what was said

MIN_LIKENESS: dict[Language, float] = {"en": 0.55, "zh": 0.5}
CLEARLY_NEARER = 0.2  # as a whole command is than its last clause
# With no scores to go by.
SURE_LIKENESS = 0.9
SURE_LEAD = 0.02

_TOOLS = {"light": LIGHT_TOOLS, "volume": ("self.audio_speaker.",), "screen": ("self.screen.",)}
_SWITCHING = ((Step("light", power=True),), (Step("light", power=False),))


async def hear_command(
    commands: Commands,
    transcript: Transcript,
    seconds: float,
    toolbox: Toolbox,
    language: Language | None,
    previous: Match | None,
) -> tuple[str, Match] | None:
    """For a transcript that is no command: the command that was said instead, if that is sure."""
    if seconds > MAX_SECONDS:
        return None
    hear = partial(_hear, commands, transcript, toolbox, previous)
    heard = await hear(text := transcript.text)
    if heard or transcript.as_mandarin is None or language == "en":
        return heard
    if text and commands.recognizes(text):
        return None
    guess = await transcript.as_mandarin()
    return await hear(guess, is_guess=True) if HAN.search(guess) else None


async def may_mean_off(transcript: Transcript, match: Match) -> bool:
    """A bare colour, such as 黄灯, lights the lamp, and is one syllable from 关灯."""
    text = transcript.text
    is_color = any(step.color for step in match.steps[:1])  # an own sentence may have no step
    if not (transcript.score and len(HAN.findall(text)) == 2 and is_color):
        return False
    as_heard, as_off = await transcript.score([as_transcribed(s, text) for s in (text, "关灯")])
    return as_heard - as_off < MARGIN


async def _hear(
    commands: Commands,
    transcript: Transcript,
    toolbox: Toolbox,
    previous: Match | None,
    text: str,
    is_guess: bool = False,
) -> tuple[str, Match] | None:
    """A guess is only a lead: even if it reads as a command, the sound must bear it out."""

    def option_of(sentence: str) -> Option:
        return Option(sentence, likeness(text, sentence), commands.match(sentence, previous))

    def options_near(readings: Sequence[str], per_template: int) -> list[Option]:
        return [option_of(sentence) for sentence in _candidates(readings, per_template)]

    score = transcript.score
    if len(text) > MAX_CHARACTERS:
        return None
    if not (is_guess and commands.match(text, previous)) and _is_believed(commands, text):
        return None
    # A guess may fit badly only because the speech was English after all.
    has_first = is_guess and 0 < len(transcript.text) <= MAX_CHARACTERS
    readings = [text, transcript.text] if has_first else [text]
    options = options_near(readings, PER_TEMPLATE)
    homophone = commands.match_by_sound(text, previous)
    if homophone and _is_distinctive(text, homophone):
        listed = [o for o in options if o.match and o.match.steps == homophone.steps]
        # Without tones, 凤灯 is 粉灯, so the sound has the last word wherever it can be asked.
        if not (is_guess or (score and listed)):
            sentence = listed[0].sentence if listed else text
            return (sentence, homophone) if _has_tools(homophone, toolbox) else None

    def will_do(option: Option) -> bool:
        if not (option.match and _has_tools(option.match, toolbox)):
            return False
        return bool(homophone) or _accounts_for(text, option.sentence, option.match)

    if not any(map(will_do, options)):
        return None
    is_decoy = options[0].match is None and options[0].likeness == 1
    if is_decoy or _is_mixed(text) or (not homophone and _only_adds_words(text, options)):
        return None
    if score:
        entrants = [option_of(sentence) for sentence in _worth_scoring(text, options)]
        best = await winner(readings, entrants, options_near, score)
    else:
        best = _by_likeness(text, options)
    return (best.sentence, best.match) if best and best.match and will_do(best) else None


def _is_believed(commands: Commands, text: str) -> bool:
    """Negations, questions, times and rooms stand, as do fragments and our own phrasings."""
    words = Words.of(text).items
    if not words or any(candidates_of(each).never.occur_in(words) for each in LANGUAGES):
        return True
    return commands.is_unfinished(text) or commands.recognizes(text)


def _is_mixed(text: str) -> bool:
    """In 打开WOWFIRD灯 the recogniser heard a word that it could not place, and none of ours."""
    return bool(HAN.search(text) and re.search("[A-Za-z]{2}", text))


def _is_distinctive(text: str, match: Match) -> bool:
    """Two syllables are often another word, as 经营 is to 静音."""
    return len(HAN.findall(text)) > 2 or match.steps in _SWITCHING


def _has_tools(match: Match, toolbox: Toolbox) -> bool:
    needs = [_TOOLS[step.target] for step in match.steps if step.target in _TOOLS]
    return all(any(tool.name.startswith(need) for tool in toolbox) for need in needs)


def _candidates(readings: Sequence[str], per_template: int) -> list[str]:
    """Nearest first. Empty, at almost no cost, when nothing is near."""
    text = readings[0]
    candidates = candidates_of(language_of(text))
    near = candidates.nearest(readings, per_template, MIN_LIKENESS[language_of(text)])
    if len(Words.of(text).items) <= BRIEF_SYLLABLES:
        near += [sentence for sentence in candidates.shortest if sentence not in near]
    return near


def _worth_scoring(text: str, options: Sequence[Option]) -> list[str]:
    candidates = candidates_of(language_of(text))
    sentences = [option.sentence for option in options]
    nearest, rest = sentences[:MAX_CANDIDATES], sentences[MAX_CANDIDATES:]
    # In Mandarin a colour is one short syllable, which leaves little trace in a wrong transcript.
    colored = filter(None, map(candidates.recolored, nearest[:3] if HAN.search(text) else ()))
    return [*nearest, *next(colored, ()), *(each for each in rest if each in candidates.shortest)]


def _accounts_for(text: str, sentence: str, match: Match) -> bool:
    """A recogniser mistakes Mandarin syllables but seldom adds one, and the extra one may be 不."""
    is_whole = len(HAN.findall(sentence)) >= len(HAN.findall(text))
    return is_whole and (match.language == "en" or _is_distinctive(sentence, match))


def _only_adds_words(text: str, options: Sequence[Option]) -> bool:
    """In "turn on the porch light", the extra word is what matters."""
    heard, least = Words.of(text).items, options[0].likeness - CLEARLY_NEARER
    for option in (each for each in options if each.likeness > least):
        remaining, words = iter(heard), Words.of(option.sentence).items
        if option.match and len(words) > 1 and all(word in remaining for word in words):
            return True
    return False


def _by_likeness(text: str, options: Sequence[Option]) -> Option | None:
    """Only for Mandarin, where a wrong character is often a near-homophone."""
    best = options[0]
    if not (best.match and best.match.language == "zh" and _is_distinctive(text, best.match)):
        return None
    rival = max((o.likeness for o in options if o.meaning != best.meaning), default=0)
    return best if best.likeness >= max(SURE_LIKENESS, rival + SURE_LEAD) else None
