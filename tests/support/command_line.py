"""Runs `upcard` in this process. An exception that would be a traceback fails the test."""

from click.testing import CliRunner

from upcard.cli.main import main


def upcard(*arguments, typed=""):
    return CliRunner().invoke(main, list(map(str, arguments)), input=typed, catch_exceptions=False)
