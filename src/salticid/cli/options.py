"""The options of a crawl on the command line, made from their declarations in `Settings`."""

from collections.abc import Callable, Collection
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from salticid.features import OPTIONS
from salticid.model import units
from salticid.model.settings import SIGNING_IN
from salticid.spelling import flag_of

if TYPE_CHECKING:
    from salticid.model.access import Access

F = TypeVar("F", bound=Callable[..., Any])

out_option = click.option("-o", "--out", required=True, metavar="DIR", type=Path, help="The crawl folder.")
as_of_option = click.option("--as-of", metavar="TIME", help="As it was then, such as 2026-03 or 30d.")
since_option = click.option("--from", "--since", "since", metavar="TIME", help="From then on, such as 2026-03 or 30d.")
until_option = click.option("--to", "--until", "until", metavar="TIME", help="Up to then.")


class GroupedOption(click.Option):
    def __init__(self, *arguments: Any, group: str, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.group = group

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        """`--assets / --no-assets` is shown as `--[no-]assets`."""
        record = super().get_help_record(ctx)
        return (f"--[no-]{self.opts[0][2:]}", record[1]) if record and self.secondary_opts else record


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups.setdefault(getattr(parameter, "group", "Options"), []).append(record)
        for group, records in groups.items():
            with formatter.section(group):
                formatter.write_dl(records)


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    """As one decorator, with the first on top."""
    return lambda command: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


def crawl_options(*left_out: str) -> Callable[[F], F]:
    return together(*(setting(name) for name in OPTIONS if name not in left_out), *_secrets())


def only_options(names: Collection[str], **defaults: Any) -> Callable[[F], F]:
    """`defaults` has those that differ from a crawl's, for the help to show."""
    return together(*(setting(name, defaults.get(name)) for name in OPTIONS if name in names), *_secrets())


def file_of(out: str | None) -> Path | None:
    """What an optional `-o` names. None is standard output."""
    return Path(out).expanduser() if out and out != "-" else None


def secrets_of(values: dict[str, Any]) -> "Access":
    """Takes them out of `values`."""
    from salticid.inputs import access

    return access.take_from(values)


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Only what was typed: the rest comes from the folder."""
    source = click.get_current_context().get_parameter_source
    return {name: value for name, value in values.items() if source(name) is click.core.ParameterSource.COMMANDLINE}


def setting(name: str, own_default: Any = None) -> Callable[[F], F]:
    option, default, flag = OPTIONS[name], own_default or OPTIONS[name].default, flag_of(name)
    common: dict[str, Any] = {"cls": GroupedOption, "group": option.group}
    if isinstance(default, bool):
        note = " On by default." if default else ""
        return click.option(f"{flag}/--no-{flag[2:]}", help=option.help + note, **common)
    note = " Repeatable." if default == () else f" Default: {_shown(default, option.metavar)}." if default else ""
    return click.option(flag, metavar=option.metavar, multiple=default == (), help=option.help + note, **common)


def _shown(default: Any, metavar: str) -> str:
    if metavar == "SIZE":
        return units.written_size(default)
    return f"{default:g}s" if isinstance(default, float) else str(default)


def _secrets() -> list[Callable[[F], F]]:
    common: dict[str, Any] = {"cls": GroupedOption, "group": SIGNING_IN}
    return [
        click.option(
            "-H", "--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="A header. Repeatable.", **common
        ),
        click.option("--cookies", metavar="FILE", help="A cookies.txt, or Playwright's storage state.", **common),
        click.option(
            "--auth",
            metavar="USER:PASSWORD",
            envvar="SALTICID_AUTH",
            help="For --login, or else Basic authentication. Or set SALTICID_AUTH.",
            **common,
        ),
        click.option(
            "--proxy",
            metavar="URL",
            help="An HTTP or SOCKS proxy for every request, in place of the proxy variables.",
            **common,
        ),
    ]
