"""Kinds of command-line value that Click lacks, and options that commands share."""

import re
from itertools import takewhile

import click

from ..image.layout import ChannelAxis
from ..regions.clusters import MOST_REGIONS

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?,?", re.IGNORECASE)

backend_option = click.option(
    "--backend", default="auto", metavar="NAME", help="One that 'gpuseg info' lists; auto is the fastest."
)


def numbers(text: str) -> tuple[float, ...]:
    """As many numbers as the image calls for, separated by commas or spaces."""
    return tuple(int(word) if word.isdigit() else float(word) for word in text.replace(",", " ").split())


def axis(text: str) -> ChannelAxis:
    """The values of ``channel_axis``."""
    words: dict[str, ChannelAxis] = {"auto": "auto", "none": None}
    return words[text.lower()] if text.lower() in words else click.INT(text)


def count(text: str) -> int | str:
    return "auto" if text.lower() == "auto" else click.IntRange(1, MOST_REGIONS)(text)


class NumbersCommand(click.Command):
    """Lets `numbers` be separate words, though Click's options take a fixed count of them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = {flag for param in self.params if param.type.name == numbers.__name__ for flag in param.opts}
        for index, word in enumerate(args):
            if word in flags and (run := list(takewhile(_NUMBER.fullmatch, args[index + 1 :]))):
                args[index + 1 : index + 1 + len(run)] = [" ".join(run)]
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            # Without a context, Click prints the message alone.
            raise click.UsageError(error.format_message()) from None
