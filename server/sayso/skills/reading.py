"""The English reading partner's lesson: say a sentence, listen, and tell which words differed."""

import random
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from sayso.deciding.commands.sounds import number_in_words
from sayso.skills.phrasebook import reply, understand

MAX_TRIES = 3
MAX_DIFFERENCES = 3  # more would be hard to keep in mind
MAX_WORDS = 60
LIKE_THE_SENTENCE = 0.3  # less alike than this, the words are for the model
LIKE_ANOTHER = 0.6

SENTENCES = (Path(__file__).with_name("sentences") / "reading.txt").read_text("utf-8").splitlines()

_WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?")
_SHORT_FORMS = (
    (r"\b(?:can't|cannot)", "can not"), (r"\bwon't", "will not"), ("n't", " not"), ("'m", " am"),
    ("'re", " are"), ("'ll", " will"), ("'ve", " have"),
    (r"\b(it|he|she|that|there|what|where)'s", r"\1 is"),
)  # fmt: skip
# A recogniser picks one spelling for each sound, which is no fault of the reader's.
_ALIKE = (
    "to too two, for four, see sea, there their, right write, sun son, red read, blue blew, "
    "by buy, eight ate, one won, our hour, here hear, new knew, no know, week weak, "
    "flower flour, color colour, favorite favourite, gray grey, neighbor neighbour"
)
_SPELLINGS = {word: words.split()[0] for words in _ALIKE.split(",") for word in words.split()}


def words_of(text: str) -> list[str]:
    text = text.lower().replace("’", "'")
    text = re.sub(r"\b[0-9]{1,3}\b", lambda digits: number_in_words(int(digits[0]), "en"), text)
    for short, long in _SHORT_FORMS:
        text = re.sub(short, long, text)
    return _WORD.findall(text)[:MAX_WORDS]


def _aligned(wanted: list[str], heard: list[str]) -> SequenceMatcher[str]:
    sounds = ([_SPELLINGS.get(word, word) for word in words] for words in (wanted, heard))
    return SequenceMatcher(None, next(sounds), next(sounds), autojunk=False)


def differences(sentence: str, attempt: str) -> list[str]:
    """A remark for each place at which they part."""
    wanted, heard = words_of(sentence), words_of(attempt)
    keys = {"replace": "heard_instead", "delete": "not_heard", "insert": "heard_extra"}
    return [
        reply("en", keys[kind], wanted=" ".join(wanted[a:b]), heard=" ".join(heard[c:d]))
        for kind, a, b, c, d in _aligned(wanted, heard).get_opcodes()
        if "".join(wanted[a:b]) != "".join(heard[c:d]) and kind != "equal"
    ]


_WORDS = {sentence: words_of(sentence) for sentence in SENTENCES}


@dataclass(frozen=True)
class Lesson:
    sentence: str = ""  # that the reader is to say
    tries: int = 0

    def next(self, remark: str = "") -> tuple[Lesson, str]:
        is_ours = self.sentence in SENTENCES
        place = SENTENCES.index(self.sentence) + 1 if is_ours else random.randrange(len(SENTENCES))
        return _asking(SENTENCES[place % len(SENTENCES)], remark)

    def after(self, request: str) -> tuple[Lesson, str] | None:
        """How the lesson would go on, and what to say. None for words that are not part of it."""
        said = understand(request)
        match said.intent if said else None:
            case "same_sentence" if self.sentence:
                return self, reply("en", "read_this", sentence=self.sentence)
            case "next_sentence" | "same_sentence":
                return self.next()
            case "own_sentence" if said:
                return _asking(f"{said.slots['text']}.")
        if not (sentence := self._attempted(words_of(request))):
            return None
        lesson = Lesson(sentence, self.tries + 1)
        if not (remarks := differences(sentence, request)[:MAX_DIFFERENCES]):
            return lesson.next(reply("en", "read_well"))
        if lesson.tries == MAX_TRIES:
            return lesson.next(" ".join([*remarks, reply("en", "read_on")]))
        return lesson, " ".join([*remarks, reply("en", "read_again", sentence=sentence)])

    def _attempted(self, heard: list[str]) -> str:
        if self.sentence:
            is_like = _aligned(words_of(self.sentence), heard).ratio() >= LIKE_THE_SENTENCE
            return self.sentence if is_like else ""
        # A stock device may have hung up since the sentence was given.
        nearest = max(SENTENCES, key=lambda sentence: len({*_WORDS[sentence]} & {*heard}))
        return nearest if _aligned(_WORDS[nearest], heard).ratio() >= LIKE_ANOTHER else ""


def _asking(sentence: str, remark: str = "") -> tuple[Lesson, str]:
    return Lesson(sentence), f"{remark} {reply('en', 'read_this', sentence=sentence)}".strip()
