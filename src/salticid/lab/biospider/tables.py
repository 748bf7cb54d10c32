"""A study for people: what was run, and the tables that the terminal and the HTML report both show."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

from salticid.lab.biospider import claims, paper
from salticid.lab.biospider.claims import Finding
from salticid.lab.biospider.indicators import INDICATORS
from salticid.lab.biospider.settings import Setup
from salticid.lab.biospider.study import Estimate, Study, first_arm, is_of_paper
from salticid.lab.report import Table

_SCALES = {"tcr": 1000, "rr": 1000}  # As the paper prints them.
_DIGITS = {"energy": 0, "population": 1, "cer": 3, "usr": 3, "resource_availability": 3}  # The others have 2.
_MOST_COLUMNS = 3  # Of arms, in the table of all indicators.


def as_text(study: Study) -> str:
    return "\n\n".join([preamble(study), *(table.text() for table in tables(study))])


def preamble(study: Study) -> str:
    setup, count = first_arm(study).setup, len(first_arm(study).runs)
    seeds = f"seeds {setup.seed} to {setup.seed + count - 1}" if count > 1 else f"seed {setup.seed}"
    sentences = [f"{setup.epochs:,} epochs on a grid of {setup.width} by {setup.height}, with {seeds}."]
    if count > 1:
        sentences.append("Figures are means over the seeds, ± half of the 95% confidence interval.")
    told = {"seed", "epochs", "width", "height", *(paper.VARIED if is_of_paper(study) else ())}
    changed = dict(dataclasses.asdict(setup).items() - dataclasses.asdict(Setup()).items())
    if named := [f"{name.replace('_', '-')} {changed[name]}" for name in sorted(changed.keys() - told)]:
        sentences.append(f"Not as by default: {', '.join(named)}.")
    return " ".join(sentences)


def tables(study: Study) -> Iterator[Table]:
    if is_of_paper(study):
        yield _beside_the_paper(study)
        yield _verdicts(list(claims.findings(study)))
    if sum(not arm.same_as for arm in study.values()) <= _MOST_COLUMNS:
        yield _indicators(study)
    if found := list(claims.against_controls(study)):
        yield _controls(found)


def _indicators(study: Study) -> Table:
    rows = [
        [indicator.title, _heading(name), *(_shown(name, arm.estimate(name)) for arm in study.values())]
        for name, indicator in INDICATORS.items()
    ]
    return Table(["", "", *study], rows, words=2, title="Indicators", note="" if is_of_paper(study) else _deaths(study))


def _beside_the_paper(study: Study) -> Table:
    header, rows = ["", *(cell for name in paper.PRINTED for cell in (_heading(name), "paper")), "s_throughput"], []
    for arm in study.values():
        printed = {name: f"{value * _SCALES.get(name, 1):.3f}" for name, value in paper.results_of(arm.name).items()}
        cells = (cell for name in paper.PRINTED for cell in (_shown(name, arm.estimate(name)), printed.get(name, "")))
        rows.append([arm.name, *cells, _shown("s_throughput", arm.estimate("s_throughput"))])
    twins = ", ".join(f"{name} and {arm.same_as}" for name, arm in study.items() if arm.same_as)
    notes = [twins and f"Equal settings give the same runs here: {twins}.", _deaths(study)]
    if "EA9+" in study:
        notes.append("EA9+ is not in the paper: it is EA9 with 3,000 rules.")
    return Table(header, rows, title="Beside the paper's Table 3", note=" ".join(filter(None, notes)))


def _deaths(study: Study) -> str:
    deaths = [f"{name} ({arm.extinctions} of {len(arm.runs)})" for name, arm in study.items() if arm.extinctions]
    return f"Runs in which the spiders died out: {', '.join(deaths)}." if deaths else ""


def _verdicts(findings: Sequence[Finding]) -> Table:
    rows = []
    for claim, verdict, differences in findings:
        if not differences:
            rows.append([claim.text, verdict, f"needs --experiment {','.join(claim.arms)}", ""])
        for number, ((name, first, second), difference) in enumerate(zip(claim.contrasts, differences, strict=False)):
            lead = ["", ""] if number else [claim.text, verdict]
            rows.append([*lead, f"{name}: {first} - {second}", _shown(name, difference, "+")])
    note = "A claim is undecided where an interval spans zero." if any(each.differences for each in findings) else ""
    return Table(["Claim", "Here", "Difference", ""], rows, words=3, title="The paper's claims", note=note)


def _controls(findings: Sequence[Finding]) -> Table:
    rows = []
    for claim, verdict, (content, traps) in findings:
        _, name, control = claim.contrasts[0]
        answer = {claims.HOLDS: "yes", claims.FAILS: "no"}.get(verdict, verdict)
        more_traps = traps._replace(mean=-traps.mean)  # The finding has the control's less ours.
        rows.append([name, control, answer, _shown("cer", content, "+"), _shown("tcr", more_traps, "+")])
    header = ["", "Control", "Better in both", "cer, less the control's", f"{_heading('tcr')}, less the control's"]
    return Table(header, rows, words=3, title="Against the controls")


def _heading(indicator: str) -> str:
    return f"{indicator} x{_SCALES[indicator]}" if indicator in _SCALES else indicator


def _shown(indicator: str, estimate: Estimate, sign: str = "") -> str:
    mean, margin = (value * _SCALES.get(indicator, 1) for value in estimate)
    if math.isnan(mean):
        return "-"
    digits = _DIGITS.get(indicator, 2)
    return f"{mean:{sign}z.{digits}f}" + ("" if math.isnan(margin) else f" ±{margin:.{digits}f}")
