"""Real PostgreSQL servers on loopback, for the tests and the benchmark."""

import contextlib
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psycopg

from upcard_config.errors import UserError
from upcard_sim.runtime.processes import Child, free_port

HOST = "127.0.0.1"
# The pool's user and its database. It is no superuser.
NAME = "upcard"


class Server:
    """Every login needs `password`. The file `password_file` holds it."""

    def __init__(self, folder: Path, password_file: Path) -> None:
        self.folder, self.password_file = folder, password_file
        self.password = password_file.read_text()
        self.port = free_port()
        options = {
            "listen_addresses": HOST,
            "port": self.port,
            "unix_socket_directories": "",
            # So that a server that is killed leaves next to nothing behind in memory.
            "dynamic_shared_memory_type": "mmap",
            "shared_buffers": "16MB",
        }
        argv = [f"--{name}={value}" for name, value in options.items()]
        self.child = _start("postgres", "-D", folder, *argv, log=folder.with_suffix(".log"))

    def start(self) -> None:
        """Blocks until it answers."""
        if not self.child.running:
            self.child.start()
        self.child.wait_until(self._answers)

    def sql(self, query: str, database: str = NAME) -> list[tuple[Any, ...]]:
        """As the superuser, who waits for no replica."""
        with psycopg.connect(
            host=HOST,
            port=self.port,
            user="postgres",
            password=self.password,
            dbname=database,
            autocommit=True,
            options="-c synchronous_commit=local",
        ) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def set(self, name: str, value: str) -> None:
        self.sql(f"ALTER SYSTEM SET {name} = '{value}'", "postgres")
        self.sql("SELECT pg_reload_conf()", "postgres")
        self.child.wait_until(lambda: self.sql(f"SHOW {name}", "postgres") == [(value,)])

    def promote(self) -> None:
        self.sql("SELECT pg_promote()")

    def freeze(self) -> None:
        """Connections stay open, and nothing is answered."""
        self._signal_all(signal.SIGSTOP)

    def thaw(self) -> None:
        self._signal_all(signal.SIGCONT)

    def kill(self) -> None:
        """Every process of it at once, as by a power cut."""
        self._signal_all(signal.SIGKILL)
        self.child.wait()

    def stop(self) -> None:
        """Without waiting for clients or writing a checkpoint."""
        self.thaw()
        if self.child.running:
            os.kill(self.child.pid, signal.SIGQUIT)
        self.child.wait()

    def _signal_all(self, number: signal.Signals) -> None:
        """Each of its children has a process group of its own."""
        if not self.child.running:
            return
        self.child.freeze()
        for pid in (*_children(self.child.pid), self.child.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def _answers(self) -> bool:
        try:
            return bool(self.sql("SELECT 1", "postgres"))
        except psycopg.OperationalError:
            return False


def find_postgres() -> Path | None:
    """The folder of the server's programs, which Debian keeps off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
    found = debian[-1] if debian else shutil.which("postgres")
    return Path(found).resolve().parent if found else None


def url_of(*servers: Server) -> str:
    return f"postgresql://{NAME}@{','.join(f'{HOST}:{each.port}' for each in servers)}/{NAME}"


@contextlib.contextmanager
def running_postgres(kept: Path | None = None) -> Iterator[Server]:
    """With one database, which is empty at first. Its files go when it does, unless `kept`."""
    with tempfile.TemporaryDirectory(prefix="upcard-postgres-") as scratch:
        folder = (kept or Path(scratch)).absolute()
        primary, password_file = folder / "primary", folder / "password"
        if new := not primary.exists():
            folder.mkdir(mode=0o700, exist_ok=True)
            password_file.write_text(secrets.token_hex(16))
            if user := _user():
                shutil.chown(folder, user)
                shutil.chown(password_file, user)
            login = "--username=postgres", "--auth=scram-sha-256", f"--pwfile={password_file}"
            _run(primary, "initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        with _running(primary, password_file) as server:
            if new:
                server.sql(f"CREATE ROLE {NAME} LOGIN PASSWORD '{server.password}'", "postgres")
                server.sql(f"CREATE DATABASE {NAME} OWNER {NAME}", "postgres")
            yield server


@contextlib.contextmanager
def running_replica(primary: Server, *, synchronous: bool = True) -> Iterator[Server]:
    """Once promoted, it waits for no replica of its own."""
    folder = primary.folder.with_name(f"replica-{secrets.token_hex(2)}")
    source = f"--host={HOST}", f"--port={primary.port}", "--username=postgres"
    how = "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest"
    _run(folder, "pg_basebackup", *source, *how, password=primary.password)
    with _running(folder, primary.password_file) as replica:
        replica.set("synchronous_standby_names", "")
        primary.set("synchronous_standby_names", "*" if synchronous else "")
        wanted = [("streaming", "sync" if synchronous else "async")]
        state = "SELECT state, sync_state FROM pg_stat_replication"
        replica.child.wait_until(lambda: primary.sql(state) == wanted)
        yield replica


@contextlib.contextmanager
def _running(folder: Path, password_file: Path) -> Iterator[Server]:
    server = Server(folder, password_file)
    try:
        server.start()
        yield server
    finally:
        server.stop()


def _run(folder: Path, program: str, *arguments: str, password: str = "") -> None:
    log = folder.with_suffix(".log")
    with _start(program, "-D", folder, *arguments, log=log, password=password) as child:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait()
        if child.returncode != 0:
            raise UserError(f"PostgreSQL's {program} failed:\n{child.output()[-2000:]}")


def _start(program: str, *arguments: str | Path, log: Path, password: str = "") -> Child:
    if (programs := find_postgres()) is None:
        raise UserError("This needs PostgreSQL. Install it with `apt install postgresql`.")
    return Child([programs / program, *arguments], log, env={"PGPASSWORD": password}, user=_user())


def _user() -> str | None:
    """PostgreSQL will not run as root."""
    return "nobody" if os.geteuid() == 0 else None


def _children(parent: int) -> Iterator[int]:
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == parent:
                yield int(stat.parent.name)
