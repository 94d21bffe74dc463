"""A backup is a ZIP file of the data folder, whose database is always given as SQLite."""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from alembic.util import CommandError
from pydantic import SecretStr
from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from sayso.errors import SaysoError
from sayso.storage.copying import copy_rows, has_data
from sayso.storage.database import (
    POSTGRES_NOTE,
    SQLITE_FILE,
    note_database,
    open_database,
    refuse_if_elsewhere,
)
from sayso.storage.postgres import reason_of
from sayso.storage.presence import PresenceStore

MANIFEST = "sayso-backup.json"
FORMAT = 1
MAX_FILES = 10_000
MAX_MANIFEST_BYTES = 10_000_000

_SCRATCH = ".sayso-scratch-"
_SQLITE_FILES = [SQLITE_FILE + ending for ending in ("", "-wal", "-shm", "-journal")]
# At the top of the data folder, these are Sayso's own.
_NOT_THE_OWNERS = (
    *_SQLITE_FILES,
    POSTGRES_NOTE,
    "sayso.lock",
    "running-*",
    "replaced-*",
    "sayso-backup*",
    f"{_SCRATCH}*",
)


def back_up(folder: Path, url: SecretStr, archive: Path) -> None:
    """Safe beside running servers. Raises SaysoError."""
    if archive.exists():
        raise SaysoError(f"{archive} exists already; name a new file.")
    if not url:
        refuse_if_elsewhere(folder)
        if not (folder / SQLITE_FILE).exists():
            raise SaysoError(f"{folder} holds no Sayso data; name the right one with --data-dir.")
    with (
        _explaining(f"Cannot write {archive}"),
        _opened(folder, url) as source,
        _scratch_in(archive.parent) as scratch,
    ):
        with _opened(scratch) as copy:
            copy_rows(source, copy)
        files = {path.relative_to(folder).as_posix(): path for path in _owners_files(folder)}
        _pack(scratch / "whole", {SQLITE_FILE: scratch / SQLITE_FILE, **files})
        (scratch / "whole").rename(archive)


def restore(folder: Path, url: SecretStr, archive: Path, replace: bool) -> Path | None:
    """Return the folder that keeps what was replaced, if anything was. Raises SaysoError."""
    if not url:
        refuse_if_elsewhere(folder)
    with _explaining(f"Cannot restore {archive}"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _scratch_in(folder) as scratch:
            _unpack(archive, scratch / "files")
            (scratch / "files" / SQLITE_FILE).rename(scratch / SQLITE_FILE)
            names = [path.name for path in (scratch / "files").iterdir()]
            aside = _Aside(folder, replace)
            in_the_way = [name for name in {*names, "sentences"} if _is_taken(folder / name)]
            if in_the_way:
                aside.check_consent()
            with _opened_backup(scratch, archive) as source:
                if url:
                    _into_postgres(source, folder, url, aside)
                else:
                    _into_sqlite(source, scratch / "fresh", folder, aside)
            aside.move(in_the_way)
            for name in names:
                (scratch / "files" / name).rename(folder / name)
            return aside.path


class _Aside:
    """Where what is replaced goes. It is itself a data folder."""

    def __init__(self, folder: Path, has_consent: bool) -> None:
        self._folder, self._has_consent = folder, has_consent
        self.path: Path | None = None

    def check_consent(self) -> None:
        if not self._has_consent:
            raise SaysoError(
                "There is data here already; --replace restores over it and keeps a copy aside."
            )

    def made(self) -> Path:
        self.check_consent()
        prefix = f"replaced-{datetime.now():%Y%m%d-%H%M%S}-"
        self.path = self.path or Path(tempfile.mkdtemp(prefix=prefix, dir=self._folder))
        return self.path

    def move(self, names: list[str]) -> None:
        for name in names:
            (self._folder / name).rename(self.made() / name)


def _into_postgres(source: Engine, folder: Path, url: SecretStr, aside: _Aside) -> None:
    with _opened(folder, url) as target:
        if PresenceStore(target).servers():
            raise SaysoError("A server is running on that database; stop every one first.")
        if has_data(target):
            with _opened(aside.made()) as kept:
                copy_rows(target, kept)
        copy_rows(source, target)
        note_database(folder, target)


def _into_sqlite(source: Engine, fresh: Path, folder: Path, aside: _Aside) -> None:
    """The old file is moved, never written to, since it may be damaged."""
    with _opened(fresh) as target:
        copy_rows(source, target)
    if (folder / SQLITE_FILE).exists() and _is_blank(folder):
        (folder / SQLITE_FILE).unlink()
    aside.move([name for name in _SQLITE_FILES if (folder / name).exists()])
    (fresh / SQLITE_FILE).rename(folder / SQLITE_FILE)


def _is_blank(folder: Path) -> bool:
    """As a server leaves it that was started once. Judged from a copy, which may be upgraded."""
    with _scratch_in(folder) as scratch:
        for name in _SQLITE_FILES:
            if (folder / name).exists():
                shutil.copy(folder / name, scratch)
        try:
            with _opened(scratch) as engine:
                is_blank = not has_data(engine)
        except SaysoError, SQLAlchemyError:
            return False
    for name in _SQLITE_FILES[1:] if is_blank else ():
        (folder / name).unlink(missing_ok=True)
    return is_blank


def _is_taken(path: Path) -> bool:
    return path.is_symlink() or path.exists()


def _owners_files(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error

    def walk() -> Iterator[Path]:
        for root, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
            folders[:] = [name for name in folders if not name.startswith(_SCRATCH)]
            if Path(root) == folder:
                folders[:], names = filter(_is_owners, folders), list(filter(_is_owners, names))
            yield from filter(Path.is_file, (Path(root, name) for name in names))

    if len(files := list(islice(walk(), MAX_FILES + 1))) > MAX_FILES:
        raise SaysoError(f"{folder} holds more than {MAX_FILES} files; is it the data folder?")
    return files


def _is_owners(name: str) -> bool:
    return not any(fnmatch(name, pattern) for pattern in _NOT_THE_OWNERS)


def _pack(path: Path, files: dict[str, Path]) -> None:
    path.touch(mode=0o600)  # it holds conversations and MCP servers' keys
    with path.open("wb") as file:
        with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "files": list(files)}))
            for name, source in files.items():
                archive.write(source, name)
        file.flush()
        os.fsync(file.fileno())


def _unpack(path: Path, folder: Path) -> None:
    """Every file's checksum is checked on the way."""
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                members = _members(archive)
                if (
                    sum(member.file_size for member in members)
                    > shutil.disk_usage(folder.parent).free
                ):
                    raise SaysoError(f"The disk has too little room to unpack {path}.")
                for member in members:
                    is_program = member.external_attr >> 16 & 0o100
                    Path(archive.extract(member, folder)).chmod(0o600 | is_program)
        except BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError:
            raise SaysoError(f"{path} is damaged, or is no Sayso backup.") from None


def _members(archive: ZipFile) -> list[ZipInfo]:
    with archive.open(MANIFEST) as file:
        manifest = json.loads(file.read(MAX_MANIFEST_BYTES))
    if manifest["format"] != FORMAT:
        raise _newer(archive.filename)
    names = manifest["files"]
    if SQLITE_FILE not in names or len(names) > MAX_FILES + 1 or not all(map(_is_fit, names)):
        raise ValueError
    if not archive.getinfo(SQLITE_FILE).file_size:  # which SQLite would take for a new database
        raise ValueError
    return [archive.getinfo(name) for name in names]


def _is_fit(name: str) -> bool:
    parts = PurePosixPath(name).parts
    is_inside = parts and parts[0] != "/" and ".." not in parts
    return name == SQLITE_FILE or bool(is_inside and _is_owners(parts[0]))


def _newer(archive: object) -> SaysoError:
    return SaysoError(f"{archive} was made by a newer Sayso; upgrade to restore it.")


@contextmanager
def _opened_backup(folder: Path, archive: Path) -> Iterator[Engine]:
    """An older one is brought to today's schema."""
    try:
        engine = open_database(folder)
    except SaysoError as error:
        if isinstance(error.__cause__, CommandError):
            raise _newer(archive) from error
        raise SaysoError(f"The database in {archive} is damaged.") from error
    try:
        yield engine
    finally:
        engine.dispose()


@contextmanager
def _opened(folder: Path, url: SecretStr | None = None) -> Iterator[Engine]:
    engine = open_database(folder, url)
    try:
        yield engine
    finally:
        engine.dispose()


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    """On the same disk as the result, so that it gets there by a rename."""
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=folder) as scratch:
        yield Path(scratch)


@contextmanager
def _explaining(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if _SCRATCH not in str(error.filename or _SCRATCH) else ""
        raise SaysoError(f"{what}: {error.strerror}{where}.") from error
    except SQLAlchemyError as error:
        raise SaysoError(f"{what}: {reason_of(error)}.") from error
