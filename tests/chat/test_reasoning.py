import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.deciding.chat.markup import MarkupFilter
from sayso.providers.chat.reasoning import UnopenedReasoning, always_thinks
from tests.chat.talking import talking

UNOPENED = "The user greets me, so I greet back.\n</think>\n\nHi."


def spoken(text, size, is_expected):
    unopened, markup = UnopenedReasoning(is_expected), MarkupFilter()
    chunks = [unopened.feed(text[at : at + size], False) for at in range(0, len(text), size)]
    return ("".join(map(markup.feed, [*chunks, unopened.finish()])) + markup.finish()).strip()


@given(st.sampled_from([UNOPENED, f"<think>{UNOPENED}", "Hi."]), st.integers(1, 60))
def test_expected_reasoning_is_dropped_wherever_the_chunks_are_cut(text, size):
    assert spoken(text, size, is_expected=True) == "Hi."


@given(st.integers(1, 60))
def test_an_unexpected_tag_is_never_spoken_and_the_answer_is(size):
    text = spoken(UNOPENED, size, is_expected=False)
    assert text.endswith("Hi.")
    assert not set("</>") & set(text)


def test_nothing_is_held_once_the_server_has_set_the_reasoning_apart():
    assert UnopenedReasoning(is_expected=True).feed("Hi", has_own_field=True) == "Hi"


@pytest.mark.parametrize(
    ("model", "thinks"),
    [("DeepSeek-R1-Distill-Qwen-7B", True), ("Qwen3-4B-Thinking-2507", True), ("qwq:32b", True),
     ("qwen3:8b", False), ("solar10", False), (None, False)],
)  # fmt: skip
def test_some_names_say_that_a_model_always_thinks(model, thinks):
    assert always_thinks(model) is thinks


async def test_one_reply_teaches_the_client_to_wait_for_the_tag():
    async with talking(UNOPENED, UNOPENED, "No tag, this time.") as talk:
        await talk.say("Hello.")
        assert await talk.say("Hello.") == "Hi."
        assert await talk.say("Hello.") == "No tag, this time."
