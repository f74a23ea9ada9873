"""What a long check shows while it works, and when it ends."""

import json

import click
from rich import box
from rich.console import Console
from rich.progress import Progress, ProgressColumn
from rich.table import Table


def progress_bar(*extra_columns: ProgressColumn) -> Progress:
    """On standard error, and only if that is a terminal, so that it never mixes with a result."""
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns(), *extra_columns)
    return Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)


def conclude(counts: dict[str, int], violations: list[str], *, as_json: bool) -> None:
    """Any violation is told, and makes the exit status 1."""
    if as_json:
        click.echo(json.dumps(counts | {"violations": violations}))
    else:
        _print_counts(counts | {"violations": len(violations)})
    if violations:
        click.echo("\n".join(violations), err=True)
        raise SystemExit(1)


def _print_counts(counts: dict[str, int]) -> None:
    table = Table(box=box.SIMPLE, show_header=False)
    table.add_column()
    table.add_column(justify="right")
    for name, count in counts.items():
        table.add_row(name.replace("_", " ").capitalize(), f"{count:,}")
    Console().print(table)
