"""Every subcommand's arguments. Subcommand NAME is `run(arguments)` in `sayso.cli.NAME`."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path

from sayso.language import LANGUAGES


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="sayso", description="A voice assistant for ESP32-S3 boards.")
    parser.epilog = "Begin with `sayso serve`, and open the link that it prints."
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    _serve(commands.add_parser("serve", help="run the server"))
    _say(commands.add_parser("say", help="say one thing to a simulated board"))
    _devices(commands.add_parser("devices", help="pair, list and remove devices"))
    _data_dir(commands.add_parser("password", help="set a new password for the console"))
    _tokens(commands.add_parser("tokens", help="make, list and revoke tokens for programs"))
    _mcp(commands.add_parser("mcp", help="add MCP servers, call tools and watch the traffic"))
    _config(commands.add_parser("init", help="write a configuration from a few questions"))
    _config(commands.add_parser("doctor", help="try every configured provider"))
    _flash(commands.add_parser("flash", help="put Sayso on a board that is plugged in by USB"))
    _simulate(commands.add_parser("simulate", help="plug in a simulated board, for `sayso flash`"))
    _backup(commands.add_parser("backup", help="save all of the data to one file"))
    _restore(commands.add_parser("restore", help="bring back what a backup holds"))
    return parser


def _config(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="default: sayso.toml, if it is there"
    )


def _data_dir(parser: ArgumentParser) -> None:
    _config(parser)  # which may name the database
    parser.add_argument(
        "--data-dir", type=Path, metavar="DIR", help="default: sayso in your user data folder"
    )


def _serve(parser: ArgumentParser) -> None:
    _data_dir(parser)
    parser.add_argument("--host", default="0.0.0.0", help="default: all interfaces")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    parser.add_argument(
        "--log-format", choices=("text", "json"), help="default: text on a terminal, else json"
    )


def _say(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "text", nargs="*", default=[], metavar="TEXT", help="spoken into the microphone"
    )
    source.add_argument("--audio", type=Path, metavar="FILE", help="WAV, FLAC, MP3 or Ogg")
    parser.add_argument("--language", choices=LANGUAGES, help="default: both are understood")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    _data_dir(parser)


def _devices(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    add = actions.add_parser("add", help="pair a device and print its token")
    remove = actions.add_parser("remove", aliases=["revoke"], help="revoke and forget a device")
    approve = actions.add_parser("approve", help="pair the device that is showing a code")
    approve.add_argument("code", nargs="+", metavar="CODE", help="its six digits")
    name = actions.add_parser("name", help="give a device a name or a room")
    for action in (approve, name):
        action.add_argument("--name")
        action.add_argument("--room")
    for action in (add, name, remove):
        action.add_argument("mac", metavar="MAC", help="such as aa:bb:cc:dd:ee:ff")
    listing = actions.add_parser("list", help="show the paired devices")
    for action in (add, approve, name, remove, listing):
        _data_dir(action)


def _mcp(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    add = actions.add_parser("add", help="add or update the servers in an mcpServers file")
    add.add_argument("file", type=Path, metavar="FILE", help="- is standard input")
    remove = actions.add_parser("remove", help="remove a server")
    remove.add_argument("server", metavar="SERVER")
    listing = actions.add_parser("list", help="show the servers and devices with their tools")
    listing.add_argument("--json", action="store_true", help="with schemas, as JSON")
    call = actions.add_parser("call", help="call a tool, with no model")
    call.add_argument("server", metavar="SERVER", help="or a device's name, room or address")
    call.add_argument("tool", metavar="TOOL")
    call.add_argument("arguments", nargs="?", default="{}", metavar="JSON")
    rule = actions.add_parser("rule", help="say whether a server's tools need approval")
    rule.add_argument("rule", choices=("allow", "ask", "deny", "default"))
    rule.add_argument("server", metavar="SERVER")
    rule.add_argument("tool", nargs="?", metavar="TOOL", help="default: all of its tools")
    trace = actions.add_parser("trace", help="follow the running server's JSON-RPC traffic")
    for action in (add, remove, listing, call, rule, trace):
        _data_dir(action)


def _tokens(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    add = actions.add_parser("add", help="make a token and print it")
    add.add_argument("scope", choices=("api", "mcp", "bridge"), help="what it opens")
    remove = actions.add_parser("remove", help="revoke a token")
    for action in (add, remove):
        action.add_argument("name", metavar="NAME", help="such as the program that uses it")
    for action in (add, remove, actions.add_parser("list", help="show the tokens' names")):
        _data_dir(action)


def _backup(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, nargs="?", default=".", metavar="FILE|DIR", help="default: this folder"
    )
    _data_dir(parser)


def _restore(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="from `sayso backup`")
    parser.add_argument("--replace", action="store_true", help="put present data aside first")
    _data_dir(parser)


def _simulate(parser: ArgumentParser) -> None:
    parser.add_argument("--profile", metavar="NAME|FILE", help="its wiring; default: breadboard")
    parser.add_argument(
        "--micropython", default="micropython", metavar="FILE", help="default: the one on the PATH"
    )


def _flash(parser: ArgumentParser) -> None:
    parser.epilog = "Whatever is left out stays as the board has it. docs/board.md is the guide."
    add = parser.add_argument
    add("--port", help="default: the one board that is plugged in")
    add("--profile", metavar="NAME|FILE", help="the wiring; at first: breadboard")
    add("--wifi", metavar="NAME", help="its password is asked for, or is in SAYSO_WIFI_PASSWORD")
    add("--server", metavar="ADDRESS", help="at first: this computer, port 8000")
    add("--token", help="from `sayso devices add`, for a server on another computer")
    add("--ca", type=Path, metavar="FILE", help="who signs an https:// server's certificate")
    add("--tools", type=Path, nargs="+", default=[], metavar="FILE", help="your own tools")
    add("--remove-tools", nargs="+", default=[], metavar="FILE", help="take such files away")
    add("--language", choices=LANGUAGES, help="of the screen")
    add("--audio-format", choices=("pcm", "adpcm"), help="adpcm suits weak Wi-Fi")
    switch = BooleanOptionalAction
    add("--hands-free", action=switch, help="send room sound to the server for the wake word")
    add("--voice-interrupt", action=switch, help="keep listening during a reply")
    add("--auto-update", action=switch, help="follow the server's firmware; on at first")
    add("--image", type=Path, metavar="FILE", help="a MicroPython .bin, instead of the download")
    add("--erase", action="store_true", help="erase everything first, without asking")
    _data_dir(parser)
