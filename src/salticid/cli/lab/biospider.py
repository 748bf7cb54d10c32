"""`salticid lab biospider`."""

from pathlib import Path

import click

from salticid.cli.lab.common import files_for, options_of, out_option, present
from salticid.cli.meter import Meter
from salticid.cli.options import GroupedCommand, given
from salticid.cli.terminal import json_option, say
from salticid.errors import UsageError
from salticid.lab import parameters
from salticid.lab.biospider import paper
from salticid.lab.biospider.settings import Setup
from salticid.spelling import flag_of

_RUNS = 10


@click.command(cls=GroupedCommand, epilog="Example: salticid lab biospider --experiment EA1 -o ea1.html")
@click.option("--experiment", multiple=True, metavar="NAME", help="The paper's EA1 to EA9 or EB1 to EB4, or all.")
@click.option(
    "--settings", "file", metavar="FILE", type=Path, help="TOML, with the options below as its keys. An option wins."
)
@click.option(
    "--runs",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Of each setting, with a seed each. Default: 1, or 10 to compare.",
)
@click.option("--controls/--no-controls", default=None, help="Also run naive and random spiders. On for an experiment.")
@out_option("nowhere")
@click.option("--plots", metavar="DIR", type=Path, help="Write plots as SVG.")
@click.option("--workers", type=click.IntRange(1, 256), metavar="N", help="Processes. Default: one for each core.")
@json_option
@options_of(Setup)
def biospider(
    experiment: tuple[str, ...],
    file: Path | None,
    runs: int | None,
    controls: bool | None,
    out: Path | None,
    plots: Path | None,
    workers: int | None,
    as_json: bool,
    **options: str | None,
) -> None:
    """Simulate spiders that live, learn and breed on a grid of pages."""
    from salticid.lab import output
    from salticid.lab.biospider import page, results, study, tables

    file, plots = file and file.expanduser(), plots and plots.expanduser()
    names, values = paper.experiments(experiment), parameters.given(Setup, given(options), file)
    if names and (fixed := [name for name in (*paper.VARIED, "mind") if name in values]):
        raise UsageError(f"An experiment has its own {flag_of(fixed[0])[2:]}. Leave that out, or --experiment.")
    controls = bool(names) if controls is None else controls
    plan, files = study.plan(Setup().updated(values), names, controls), files_for(out, file)
    if plots:
        output.check_folder(plots, "--plots")
    with Meter() as meter:
        runs = runs or (_RUNS if names or controls else 1)
        found = study.conduct(plan, runs, workers, bool(files), lambda done, of: meter.show(f"{done} of {of} runs"))
    if plots:
        for name, chart in page.plots(found).items():
            output.write(plots / f"{name}.svg", chart.svg(on_white=True))
    present(results.as_json(found), tables.as_text(found), lambda: page.html(found), files, as_json)
    if plots:
        say(f"Wrote the plots in {plots}")
