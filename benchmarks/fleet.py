"""PostgreSQL, and nginx with the configuration that we ship, on loopback."""

import asyncio
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import tempfile
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psycopg
import trustme
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from benchmarks.server_process import ServerProcess, server_process

NGINX_CONF = Path(__file__).parents[1] / "deploy" / "nginx.conf"
PASSWORD = "elephants-never-tell"

_NGINX_MAIN = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events { worker_connections 8192; }
http {
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
    scgi_temp_path t; include sayso.conf;
}"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def find_program(name: str) -> str | None:
    """Debian keeps these two off an ordinary user's PATH."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join(map(str, folders))) or shutil.which(name)


class Postgres:
    def __init__(self, folder: Path) -> None:
        self._folder, self.port = folder, free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        (folder / "password").write_text(PASSWORD)
        if self._user:
            for path in (folder, folder / "password"):
                shutil.chown(path, self._user)
        options = ("--auth=scram-sha-256", "--pwfile=password", "--no-sync", "--encoding=UTF8")
        self._run("initdb", "--username=sayso", "--locale=C", *options)

    def start(self) -> None:
        # A time zone that is not UTC shows up code that relies on it.
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c timezone=Asia/Shanghai"
        self._run("pg_ctl", "start", "--log=log", f"--options={options}")

    def stop(self) -> None:
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self) -> str:
        """Return its URL."""
        name = f"home_{secrets.token_hex(4)}"
        server = f"postgresql://sayso:{PASSWORD}@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program: str, *arguments: str) -> None:
        command = [find_program(program) or program, *arguments, "--pgdata=data"]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


@contextmanager
def running_postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as folder:
        postgres = Postgres(Path(folder))
        postgres.start()
        try:
            yield postgres
        finally:
            postgres.stop()


@asynccontextmanager
async def running_nginx(port: int, servers: Sequence[int]) -> AsyncIterator[Path]:
    """Serve https://localhost:PORT before two servers. Yield the certificate's authority."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, authority = Path(scratch), trustme.CA()
        certificate = authority.issue_cert("localhost")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
        certificate.private_key_pem.write_to_path(folder / "privkey.pem")
        (folder / "sayso.conf").write_text(_adapted(port, servers, folder))
        (folder / "nginx.conf").write_text(_NGINX_MAIN)
        command = [find_program("nginx") or "nginx", "-p", scratch, "-c", "nginx.conf"]
        process = await asyncio.create_subprocess_exec(*command, "-e", "stderr")
        try:
            while not (folder / "nginx.pid").exists():  # written once it listens
                if process.returncode is not None:
                    raise RuntimeError("nginx did not start")
                await asyncio.sleep(0.02)
            yield folder / "ca.pem"
        finally:
            if process.returncode is None:
                process.terminate()
            await process.wait()


def _adapted(port: int, servers: Sequence[int], folder: Path) -> str:
    text = NGINX_CONF.read_text()
    changes = {
        "listen 443": f"listen 127.0.0.1:{port}",
        ":8001 ": f":{servers[0]} ",
        ":8002 ": f":{servers[1]} ",
        "/etc/sayso/tls": str(folder),
    }
    for old, new in changes.items():
        if old not in text:  # it would listen on, or talk to, something that is not ours
            raise RuntimeError(f"{NGINX_CONF} no longer holds {old!r}")
        text = text.replace(old, new)
    return text


@dataclass(frozen=True)
class Fleet:
    servers: list[ServerProcess]
    port: int
    authority: Path

    @property
    def url(self) -> str:
        return f"wss://localhost:{self.port}/xiaozhi/v1/"

    def holder(self, mac: str) -> ServerProcess:
        """Of a device that has connected once."""
        return next(server for server in self.servers if f"{mac} connected" in server.log)

    async def offer_next(self, server: ServerProcess) -> None:
        """nginx takes the two in turn, and each logs a device that it refuses."""
        tls = ssl.create_default_context(cafile=self.authority)
        while True:
            before = server.log.count("Refused")
            with suppress(InvalidStatus):
                await connect(self.url, ssl=tls, proxy=None)
            if server.log.count("Refused") == before:
                return


@asynccontextmanager
async def running_fleet(database_url: str, config: str) -> AsyncIterator[Fleet]:
    """Two servers behind nginx."""
    port = free_port()
    config += f'[web]\npublic_url = "https://localhost:{port}"\n'
    async with (
        server_process(config, database_url=database_url) as first,
        server_process(config, database_url=database_url) as second,
        running_nginx(port, [first.port, second.port]) as authority,
    ):
        yield Fleet([first, second], port, authority)
