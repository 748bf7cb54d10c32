"""What the commands that take a query have in common."""

import difflib

import click

from salticid.cli.options import since_option, together, until_option
from salticid.cli.terminal import say


class QueryCommand(click.Command):
    """`-word` belongs to the query, so a short option is one only when it stands alone."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # A shell is completing a line that is not whole yet.
            return super().parse_args(ctx, args)
        takes_value = {
            name: not option.is_flag
            for option in self.get_params(ctx)
            if isinstance(option, click.Option)
            for name in option.opts
        }
        options: list[str] = []
        rest: list[str] = []
        typed = iter(args)
        for argument in typed:
            name, equals, _ = argument.partition("=") if argument.startswith("--") else (argument, "", "")
            if argument == "--":
                rest += typed
            elif name in takes_value:
                value = [next(typed, None)] if takes_value[name] and not equals else []
                if value == [None]:
                    raise click.BadOptionUsage(name, f"Option {name!r} requires an argument.", ctx)
                options += [argument, *map(str, value)]
            elif name.startswith("--") and (meant := difflib.get_close_matches(name, takes_value, cutoff=0.8)):
                raise click.NoSuchOption(name, possibilities=meant, ctx=ctx)
            else:
                if name.startswith("--") and name[2:3].isalpha():
                    say(f"This command has no option {name}, so it is taken as a part of the query.")
                rest.append(argument)
        return super().parse_args(ctx, [*options, "--", *rest])


scope_options = together(
    since_option,
    until_option,
    click.option(
        "--kind", "kinds", multiple=True, metavar="page|post|state|link|image", help="Only these. Repeatable."
    ),
    click.option("--posted", is_flag=True, help="Only posts, by when they were written rather than fetched."),
    click.option("--noindex", is_flag=True, help="Also pages that ask search engines to leave them out."),
)

model_option = click.option(
    "--model",
    metavar="NAME|FOLDER",
    help="Also rank hits by meaning, with a sentence-embedding model. 'default' downloads a small one for English.",
)


def checked_model(name: str | None) -> str | None:
    """A server loads its model at the start, so that a wrong one is refused where the user sees it."""
    if name is not None:
        from salticid.cli.indexing import Bar
        from salticid.search import vectors

        with Bar() as bar:
            vectors.model(name, bar)
    return name
