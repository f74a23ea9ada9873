"""A command group that imports only the command being run, which keeps the controller light."""

import errno
import gc
import io
import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import click

from upcard_config.errors import UserError


class LazyGroup(click.Group):
    """Command NAME is `command` in the module NAME of `package`."""

    def __init__(self, *args: Any, package: str, summaries: Mapping[str, str], **kwargs: Any):
        super().__init__(*args, context_settings={"help_option_names": ["-h", "--help"]}, **kwargs)
        self._package = package
        self._summaries = summaries

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._summaries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._summaries:
            return None
        # Importing makes much that lasts and hardly any garbage, so collecting only slows a start.
        gc.disable()
        try:
            command: click.Command = import_module(f"{self._package}.{cmd_name}").command
        finally:
            gc.enable()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(self._summaries.items()))

    def invoke(self, ctx: click.Context) -> Any:
        # A name that the terminal's encoding lacks must not end the command.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except UserError as error:
            click.echo(str(error), err=True)
            ctx.exit(1)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            place = error.filename or "The output"
            click.echo(f"{place} is cut short: its disk is full. Free some space.", err=True)
            ctx.exit(1)
