"""A pool for a benchmark: its settings, in either store, and its process."""

import contextlib
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from upcard.failures import first_of
from upcard.pool.settings.file import PoolSettings, load_pool
from upcard.pool.settings.template import pool_toml
from upcard_config.errors import UserError
from upcard_config.syntax import literal
from upcard_sim.runtime.processes import Child, start_upcard


def need_psycopg() -> None:
    if find_spec("psycopg") is None:
        raise UserError("This benchmark needs psycopg. Install Upcard with its extra `postgres`.")


def database_keys(url: str, password_file: Path) -> str:
    return f"database = {literal(url)}\ndatabase_password_file = {literal(str(password_file))}\n"


@contextlib.contextmanager
def running_store(in_postgres: bool) -> Iterator[str]:
    """Yields the pool's keys for it."""
    if not in_postgres:
        yield ""
        return
    need_psycopg()
    from upcard_sim.runtime.postgres import running_postgres, url_of

    with running_postgres() as server:
        yield database_keys(url_of(server), server.password_file)


def write_settings(folder: Path, port: int, keys: str) -> PoolSettings:
    folder.mkdir(exist_ok=True)
    path, text = folder / "pool.toml", pool_toml(simulated=True, mqtt_port=port)
    path.write_text(text.replace("\n[pool]\n", f"\n[pool]\n{keys}"))
    return load_pool(path)


@contextlib.contextmanager
def running_pool(settings: PoolSettings) -> Iterator[Child]:
    """Once it has its broker. Of its tables' failures, the first is raised."""
    with start_upcard("pool", settings.path, log=settings.path.with_suffix(".log")) as pool:
        pool.wait_until(lambda: "broker connected" in pool.output())
        try:
            yield pool
        except ExceptionGroup as failures:
            raise first_of(failures) from None
