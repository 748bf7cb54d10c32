"""A study as JSON."""

import dataclasses
import math
from typing import Any

from salticid.lab.biospider import claims, paper
from salticid.lab.biospider.claims import Finding
from salticid.lab.biospider.indicators import INDICATORS
from salticid.lab.biospider.study import Arm, Estimate, Study, first_arm, is_of_paper


def as_json(study: Study) -> Any:
    """The indicators at the top are the means of the first arm."""
    first = first_arm(study)
    whole = {
        **{name: first.estimate(name).mean for name in first.runs[0].overall},
        "arms": {name: _arm(arm) for name, arm in study.items()},
        "claims": [_finding(finding) for finding in claims.findings(study) if is_of_paper(study)],
        "controls": [_finding(finding) for finding in claims.against_controls(study)],
    }
    return _plain(whole)


def _arm(arm: Arm) -> dict[str, Any]:
    courses = {name: arm.course(name) for name in INDICATORS}
    over_time = {name: [estimate.mean for estimate in course.values()] for name, course in courses.items()}
    runs = [{"seed": run.setup.seed, "epochs": run.epochs, **run.overall} for run in arm.runs]
    return {
        "settings": dataclasses.asdict(arm.setup),
        "same_as": arm.same_as,
        "indicators": {name: _interval(arm.estimate(name)) for name in arm.runs[0].overall},
        "paper": paper.results_of(arm.name) or None,
        "extinctions": arm.extinctions,
        "over_time": {"epoch": list(courses["e"]), **over_time},
        "runs": [runs[0] | {"spiders": arm.runs[0].spiders}] if len(runs) == 1 else runs,
    }


def _finding(finding: Finding) -> dict[str, Any]:
    pairs = zip(finding.claim.contrasts, finding.differences, strict=False)
    differences = [contrast._asdict() | _interval(difference) for contrast, difference in pairs]
    return {"claim": finding.claim.text, "verdict": finding.verdict, "differences": differences}


def _interval(estimate: Estimate) -> dict[str, float]:
    return {"mean": estimate.mean, "low": estimate.low, "high": estimate.high}


def _plain(value: Any) -> Any:
    """The value with null for NaN, and without the last digits, which may differ from one machine to another."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, float):
        return float(f"{value:.10g}") if math.isfinite(value) else None
    return value
