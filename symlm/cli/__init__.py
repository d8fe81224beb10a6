"""The `symlm` command. Each subcommand is the `command` of the module with its name."""

import re
import sys
from importlib import import_module
from typing import Any

import click

from symlm.errors import SymlmError

COMMANDS: list[str] = [
    "check",
    "derive",
    "book",
    "fit",
    "solve",
    "audit",
    "exercise",
]
BAD_INPUT = 2
INTERRUPTED = 130
_SIGNED_MATHS = re.compile(r"-[^-].*[ =<>(~^*]")


class Commands(click.Group):
    """Imports only the subcommand that runs, and turns bad input into a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"symlm.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A claim such as "-1 <= cor(x, y)" is no bundle of short options.
        return super().parse_args(ctx, [" " * bool(_SIGNED_MATHS.match(arg)) + arg for arg in args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SymlmError as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            sys.exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symlm")
def main() -> None:
    """Derive and verify the mathematics of the linear model."""
