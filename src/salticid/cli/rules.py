"""The `rules` commands."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from salticid.cli.match import explanation, load
from salticid.cli.terminal import harmless, highlighted, json_option, plural, say, show
from salticid.errors import Error, UsageError

if TYPE_CHECKING:
    from salticid.rules.examples import Score

_EXAMPLES = "EXAMPLES has a label, such as 1 or 0, and a sentence on each line: as TSV, CSV or JSON Lines."
_SHOWN = 300  # Characters of a missed example.

positive_option = click.option("--positive", metavar="LABEL", help="The label that should match. No other should.")


@click.group(epilog="Example: salticid rules learn example_files.tsv -o remedies.rules")
def rules() -> None:
    """Test rules on labelled sentences, or learn them from some."""


@rules.command(epilog=f"{_EXAMPLES}\n\nExample: salticid rules test remedies.rules example_files.tsv")
@click.argument("files", nargs=-1, metavar="RULES EXAMPLES")
@click.option("-e", "--rule", "inline", multiple=True, metavar="RULE", help="A rule, in place of RULES. Repeatable.")
@positive_option
@json_option
def test(files: tuple[str, ...], inline: tuple[str, ...], positive: str | None, as_json: bool) -> None:
    """Give the accuracy, precision and recall of RULES, and show their mistakes."""
    from salticid.rules import example_files
    from salticid.rules.examples import score

    if len(files) != (1 if inline else 2):
        raise click.UsageError("Give the rules, as a file or with -e, and then one file of examples.")
    found = score(load(files[:-1], inline), example_files.read(files[-1], positive))
    if as_json:
        mistakes = [
            {"line": it.line, "sentence": it.text, "label": it.positive, "rule": match.rules[0] if match else None}
            for it, match in found.mistakes
        ]
        click.echo(json.dumps(_figures(found) | {"mistakes": mistakes}))
        return
    for example, match in found.mistakes:
        if match:
            show(f"Line {example.line} should not match: {highlighted(match.sentence, match.spans)}")
            show(f"    {explanation(match.rules[0], match.words)}")
        else:
            text = " ".join(example.text.split())
            show(f"Line {example.line} was missed: {harmless(text[:_SHOWN])}{'…' if text[_SHOWN:] else ''}")
    show(("\n" if found.mistakes else "") + _summary(found))


@rules.command(epilog=f"{_EXAMPLES}\n\nExample: salticid rules learn example_files.tsv -o remedies.rules")
@click.argument("file", metavar="EXAMPLES")
@click.option("-o", "--out", metavar="FILE", type=Path, help="Where to write the rules. Default: standard output.")
@click.option("--max-rules", type=click.IntRange(1, 500), default=30, metavar="N", help="Most rules. Default: 30.")
@positive_option
@json_option
def learn(file: str, out: Path | None, max_rules: int, positive: str | None, as_json: bool) -> None:
    """Write a short file of rules that tells the positive EXAMPLES from the others."""
    from salticid.rules import example_files, learning

    if out and out.exists() and os.path.exists(file) and out.samefile(file):
        raise UsageError(f"-o would write over the examples in {file}.")
    given = example_files.read(file, positive)
    text = learning.learn(given, max_rules)
    held_out = learning.cross_validate(given, max_rules)
    if out:
        try:
            out.write_text(text, encoding="utf-8")
        except OSError as error:
            raise Error(f"Cannot write {out}: {error.strerror}.") from None
        say(f"Wrote {out}")
    if as_json:
        click.echo(json.dumps({"rules": text, "held_out": _figures(held_out) if held_out else None}))
    elif not out:
        click.echo(text.encode(), nl=False)
    if held_out:
        say(f"Cross-validated, on examples that the learner had not seen: {_summary(held_out)}")


def _figures(found: "Score") -> dict[str, Any]:
    names = ("examples", "positives", "accuracy", "precision", "recall", "missed", "false_matches")
    return {name: getattr(found, name) for name in names}


def _summary(found: "Score") -> str:
    shares = {"accuracy": found.accuracy, "precision": found.precision, "recall": found.recall}
    shown = ", ".join(f"{name} {'undefined' if share is None else f'{share:.1%}'}" for name, share in shares.items())
    mistakes = f"{found.missed:,} missed, {found.false_matches:,} wrongly matched"
    return f"{plural(found.examples, 'example')}: {shown} ({mistakes})."
