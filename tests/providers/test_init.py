import io
import sys

import pytest

from sayso.cli import init
from sayso.cli.arguments import build_parser
from sayso.config import Config, load_config
from sayso.errors import SaysoError
from sayso.providers import registry


@pytest.fixture
def answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*answers, flags=()):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{each}\n" for each in answers)))
        init.run(build_parser().parse_args(["init", *flags]))
        return load_config(None)

    return run


def test_enter_twice_keeps_everything_local(answer):
    assert answer("", "").model_dump() == Config().model_dump()


@pytest.mark.parametrize(
    ("answers", "names"),
    [
        (["2", "en", "deepseek", "", "key"], ["local", "deepseek", "edge"]),
        (["cloud", "1", "1", "", "some-model", ""], ["local", "openai", "edge"]),
        (["3", "zh", "", "ark", "speech", "42"], ["doubao", "doubao", "doubao"]),
        (["nine", "Ollama\r", "", "", ""], ["local", "ollama", "local"]),
    ],
)
def test_each_setup_gives_providers_that_can_be_built(answer, monkeypatch, answers, names):
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    config = answer(*answers)
    stages = {"asr": config.asr, "llm": config.llm, "tts": config.tts}
    built = [registry.members(stage, tables, config.language) for stage, tables in stages.items()]
    assert [members[0].name for members in built] == names


def test_answers_stay_text_and_keys_stay_private(answer, tmp_path, capsys):
    model = 'a"\\ [tts] 模型'
    config = answer("doubao", "zh", model, " ark-key ", "speech\u200b", "speech-key", "")
    assert (config.language, config.llm[0].model) == ("zh", model)
    keys = [tables[0].api_key.get_secret_value() for tables in (config.llm, config.tts)]
    assert keys == ["ark-key", "speech-key"]
    assert "-key" not in capsys.readouterr().out
    assert sys.platform == "win32" or (tmp_path / "sayso.toml").stat().st_mode & 0o077 == 0


def test_an_existing_file_is_left_alone(answer, tmp_path):
    (tmp_path / "sayso.toml").write_text("# mine")
    with pytest.raises(SaysoError, match="exists already"):
        answer("", "")
    assert (tmp_path / "sayso.toml").read_text() == "# mine"


def test_nothing_is_written_without_every_answer_or_a_folder(answer, tmp_path):
    with pytest.raises(SaysoError, match="ended early"):
        answer("cloud")
    with pytest.raises(SaysoError, match="Cannot write"):
        answer("", "", flags=["--config", "missing/sayso.toml"])
    assert not list(tmp_path.iterdir())
