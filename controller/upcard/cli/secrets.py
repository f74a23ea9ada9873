"""Asks for a PIN or a badge, which must never be an argument that other users can see."""

import sys

import click

from upcard_config.errors import UserError
from upcard_config.text import decode

MAX_LINE = 1024


def ask(what: str, *, twice: bool = False) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(what, hide_input=True, confirmation_prompt=twice, err=True)).strip()
    line = decode(sys.stdin.buffer.readline(MAX_LINE), "replace").strip()
    if not line:
        raise UserError(f"{what}: standard input has no line for it. Pipe one in.")
    return line
