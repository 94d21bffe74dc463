"""From a sentence to a Match: sure or silent, since every word must be accounted for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sayso.deciding.commands.candidates import candidates_of
from sayso.deciding.commands.endings import Endings
from sayso.deciding.commands.files import OwnCommand, Place, Source, read_own
from sayso.deciding.commands.grammar import Grammar, grammar_of
from sayso.deciding.commands.sounds import by_sound
from sayso.deciding.commands.steps import (
    ADJUSTABLE,
    AFTER_MODEL,
    Clause,
    Match,
    Step,
    combined,
    step_for,
)
from sayso.deciding.commands.templates import Pattern, Scan, TemplateError, choice, filling
from sayso.deciding.commands.words import Spelling, Words
from sayso.language import HAN, LANGUAGES, Language
from sayso.tools.toolbox import Call

MAX_CHARACTERS = 160
MAX_WORDS = 40

_READERS: tuple[tuple[Language, Spelling], ...] = (("en", str), ("zh", str), ("zh", by_sound))


@dataclass(frozen=True)
class _Own:
    steps: tuple[Step, ...]
    reply: str | None


class Commands:
    def __init__(self, extra_folder: Path | None = None):
        """Load our phrasings, and the owner's from `extra_folder`. Raises SaysoError."""
        self._endings = Endings()
        for language in LANGUAGES:
            candidates_of(language)  # indexed now, not during the first turn
        self._own: list[_Own] = []
        self._phrasings = {grammar_of(*key): grammar_of(*key).phrasings for key in _READERS}
        added: dict[Grammar, list[Pattern]] = {grammar: [] for grammar in self._phrasings}
        for path in sorted(extra_folder.glob("[!.]*")) if extra_folder else ():
            if path.suffix.lower() in (".yaml", ".yml"):
                for grammar, pattern in self._load(path):
                    added[grammar].append(pattern)
        # The owner's come first, and so win over ours.
        self._phrasings = {g: choice([*own, g.phrasings]) for g, own in added.items()}

    def match(self, text: str, previous: Match | None = None) -> Match | None:
        """`previous` is the last turn's match, which gives "it" and "a bit more" their meaning."""
        return self._match(text, previous, str)

    def match_by_sound(self, text: str, previous: Match | None = None) -> Match | None:
        """Match Chinese by its pinyin, so that the wrong character for a sound does not matter."""
        return self._match(text, previous, by_sound) if _language(text) == "zh" else None

    def recognizes(self, text: str) -> bool:
        """Whether every word fits a phrasing, even if the whole was left to the model."""
        grammar = grammar_of(_language(text), str)
        return grammar.parse(Scan(Words.of(text)), self._phrasings[grammar]) is not None

    def is_unfinished(self, text: str) -> bool:
        """Whether the speaker plainly has more to say, in a command or any other sentence."""
        if text.endswith(("...", "…")):  # how a recogniser writes a sentence that breaks off
            return True
        words = Words.of(text[-MAX_CHARACTERS:])
        verdict = self._endings.is_unfinished(words.items)
        if verdict is False or len(text) > MAX_CHARACTERS or len(words.items) > MAX_WORDS:
            return bool(verdict)
        grammar = grammar_of(_language(text), str)
        # Free text fits anything, so "show me my alarms" would seem to lack "on the screen".
        scan = Scan(words, takes_free_text=False)
        clauses = grammar.parse(scan, self._phrasings[grammar])
        if clauses is None:
            return bool(verdict) or (scan.wanted_more and len(words.items) > 1)
        if all(clause.filler for clause in clauses):
            return bool(verdict) or any(clause.asks for clause in clauses[-1:])
        return clauses[-1].unfinished

    def _match(self, text: str, previous: Match | None, spell: Spelling) -> Match | None:
        if len(text) > MAX_CHARACTERS:
            return None
        grammar, words = grammar_of(_language(text), spell), Words.of(text, spell)
        if len(words.items) > MAX_WORDS:
            return None
        clauses = grammar.parse(Scan(words), self._phrasings[grammar])
        if not clauses or clauses[-1].unfinished:
            return None
        steps = self._steps(clauses, previous)
        if steps is None or _is_question(text, clauses, steps):
            return None
        replies = [self._own[clause.own].reply for clause in clauses if clause.own is not None]
        closed = clauses[-1].text is None and grammar.is_closed(words)
        return Match(grammar.language, steps, closed, replies[-1] if replies else None)

    def _steps(self, clauses: Sequence[Clause], previous: Match | None) -> tuple[Step, ...] | None:
        commands = [clause for clause in clauses if not clause.filler]
        # In "it's too bright, turn it off" the remark only says what "it" is.
        only_remarks = all(clause.remark for clause in commands)
        earlier = list(previous.steps if previous else ())
        steps: list[Step] = []
        for clause in commands:
            if clause.own is not None:
                found = self._own[clause.own].steps
            elif step := step_for(clause, earlier, may_guess=previous is not AFTER_MODEL):
                found = (step,)
            else:
                return None
            earlier += found
            if only_remarks or not clause.remark:
                steps += found
        return combined(steps) if commands else None

    def _load(self, path: Path) -> Iterator[tuple[Grammar, Pattern]]:
        file, source = read_own(path)
        for index, name in enumerate(file.wake_words):
            for grammar in self._phrasings:
                pattern = _compiled(grammar, name, source, ("wake_words", index))
                yield grammar, filling(pattern, (("filler", True),))
        for index, command in enumerate(file.commands):
            self._own.append(self._meaning(command, source, ("commands", index, "means")))
            for position, sentence in enumerate(command.sentences):
                place = ("commands", index, "sentences", position)
                for grammar in self._phrasings:
                    if grammar.language == _language(sentence):
                        pattern = _compiled(grammar, sentence, source, place)
                        yield grammar, filling(pattern, (("own", len(self._own) - 1),))

    def _meaning(self, command: OwnCommand, source: Source, place: Place) -> _Own:
        steps: tuple[Step, ...] = ()
        if command.means:
            if (match := self.match(command.means)) is None:
                raise source.error(place, f'"{command.means}" is not a command that Sayso knows')
            steps = match.steps
        if command.calls:
            calls = tuple(Call(call.tool, call.arguments) for call in command.calls)
            steps += (Step("tools", calls=calls),)
        return _Own(steps, command.reply)


def _language(text: str) -> Language:
    # Not by majority: "olly 开灯" and "屏幕显示 good morning to you" are Chinese commands.
    return "zh" if HAN.search(text) else "en"


def _is_question(text: str, clauses: Sequence[Clause], steps: Sequence[Step]) -> bool:
    """Tells "灯关了吗" and "lights on?" from the request "能把灯关了吗"."""
    if any(clause.asks for clause in clauses) or not any(s.target in ADJUSTABLE for s in steps):
        return False
    marked = "?" in text or "？" in text
    return any(clause.question or (marked and clause.terse) for clause in clauses)


def _compiled(grammar: Grammar, template: str, source: Source, place: Place) -> Pattern:
    try:
        if "{" in template:
            raise TemplateError("has a {list}, which your own sentences cannot use")
        pattern = grammar.compiler.compile(template)
        if pattern.read(Scan(Words.of("")), 0):
            raise TemplateError("needs at least one word that is not optional")
    except TemplateError as error:
        raise source.error(place, f'"{template}" {error}') from error
    return pattern
