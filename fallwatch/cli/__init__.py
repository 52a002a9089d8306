"""The `fallwatch` command. Each command imports what it needs when it runs, so `detect` loads no Django."""

import os
from typing import Any

import click

from fallwatch.cli import detecting, serving
from vision.errors import VisionError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except VisionError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, commands=[*serving.COMMANDS, *detecting.COMMANDS])
@click.version_option(package_name="fallwatch")
def main() -> None:
    """Fall alerts for care homes and families."""
    # Pictures here are small. Thread pools would burn more CPU spinning than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
