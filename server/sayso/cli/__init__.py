"""The `sayso` command. A subcommand's module is imported only to run it, so help is instant."""

import atexit
import gc
import importlib
import io
import logging
import sys
from types import ModuleType

from sayso.cli.arguments import build_parser
from sayso.errors import SaysoError


def main() -> None:
    parser = build_parser()
    arguments = parser.parse_args()
    if arguments.version:
        from importlib.metadata import version

        print(f"sayso {version('sayso')}")
        return
    if not arguments.command:
        parser.exit(2, parser.format_help())
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be outside the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    atexit.register(gc.freeze)  # or the exit would walk every model's tables first
    try:
        _imported(arguments.command).run(arguments)
    except SaysoError as error:
        sys.exit(f"sayso: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _imported(command: str) -> ModuleType:
    """Libraries are never garbage, so no collection walks them, now or at the exit."""
    gc.disable()
    try:
        return importlib.import_module(f"sayso.cli.{command}")
    finally:
        gc.freeze()
        gc.enable()
