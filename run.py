"""Install Sayso into .venv, then run it.

python3 run.py serve         any `sayso` command
python3 run.py test          linters and the everyday tests
python3 run.py test --all    the slow tests too
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
TOOLS = ROOT / ".tools"
CONDA_PACKAGES = {"micropython": "micropython=1.29"}
DEBIAN_PACKAGES = {
    "chromium": "chromium",
    "espeak-ng": "espeak-ng",
    "qemu-xtensa": "qemu-user",
    "nginx": "nginx",
    "pg_ctlcluster": "postgresql",
}


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT, check=False).returncode:
        sys.exit(status)


def create_environment(folder: Path) -> None:
    """Unless there is one, made with the right Python."""
    version, settings = (ROOT / ".python-version").read_text().strip(), folder / "pyvenv.cfg"
    if settings.exists() and f" = {version}." in settings.read_text():
        return
    is_running = sys.version.startswith(f"{version}.")
    if not (python := sys.executable if is_running else shutil.which(f"python{version}")):
        sys.exit(
            f"Sayso needs Python {version}, the newest that ONNX Runtime is built for. Install it, "
            f"for example with `uv python install {version}`, and run this again."
        )
    run(python, "-m", "venv", "--clear", folder)


def install(requirement: str) -> None:
    inputs = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    stamp = VENV / f"installed-{hashlib.sha256(requirement.encode() + inputs).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(
        "Installing Sayso into .venv, which takes a minute or two ...", file=sys.stderr, flush=True
    )
    create_environment(VENV)
    run(BIN / "python", "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", requirement)
    stamp.touch()


def install_test_programs() -> None:
    """Get what pip cannot. A test whose program is still missing skips, except in CI."""
    os.environ["PATH"] += os.pathsep + str(TOOLS / "bin")
    if shutil.which("micromamba") and not all(map(shutil.which, CONDA_PACKAGES)):
        packages = CONDA_PACKAGES.values()
        run("micromamba", "create", "-qy", "-p", TOOLS, "-c", "conda-forge", *packages)
    missing = [name for program, name in DEBIAN_PACKAGES.items() if not shutil.which(program)]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qqy", *missing)


def install_other_client() -> None:
    """A Xiaozhi client that we did not write, kept apart because its dependencies are large."""
    folder = TOOLS / "xiaozhi-sdk"
    if not (folder / "installed").exists():
        create_environment(folder)
        run(folder / BIN.name / "python", "-m", "pip", "install", "-q", "xiaozhi-sdk==0.5.1")
        (folder / "installed").touch()


def install_board_stubs() -> None:
    """Kept out of .venv, where they would shadow CPython's own modules for mypy."""
    if not (folder := TOOLS / "esp32-stubs").exists():
        stubs = ("micropython-esp32-stubs==1.29.0.post1", "micropython-stdlib-stubs==1.29.0.post2")
        run(BIN / "python", "-m", "pip", "install", "-q", "--target", folder, *stubs)


def test(options: list[str]) -> None:
    install(".[dev]")
    install_test_programs()
    if "--all" in options:
        install_other_client()
    run(BIN / "ruff", "check")
    run(BIN / "ruff", "format", "--check")
    run(BIN / "lint-imports", "--no-cache")
    run(BIN / "mypy")
    install_board_stubs()
    run(BIN / "mypy", "--config-file", "firmware/mypy.ini")
    selection = [] if "--all" in options else ["-m", "not slow"]
    workers = 2 if "--all" in options else 3  # the everyday tests mostly wait on real-time audio
    selection += [f"--numprocesses={workers}", "--dist=loadscope"]
    run(BIN / "pytest", *selection, *(option for option in options if option != "--all"))


if __name__ == "__main__":
    if sys.argv[1:2] == ["test"]:
        test(sys.argv[2:])
    else:
        install(".")
        os.execv(BIN / "sayso", ["sayso", *sys.argv[1:]])
