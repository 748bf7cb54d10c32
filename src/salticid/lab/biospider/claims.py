"""Whether the paper's claims hold here. Each rests on experiments that differ in one setting alone."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from salticid.lab.biospider.study import Estimate, Study

HOLDS, FAILS, UNDECIDED, NOT_RUN = "holds", "does not hold", "undecided", "not run"


class Contrast(NamedTuple):
    """An indicator in one arm, less that in another."""

    indicator: str
    first: str
    second: str


class Claim(NamedTuple):
    text: str
    contrasts: Sequence[Contrast]
    judge: Callable[[Sequence[Estimate]], str]

    @property
    def arms(self) -> list[str]:
        return sorted({name for contrast in self.contrasts for name in contrast[1:]})


class Finding(NamedTuple):
    claim: Claim
    verdict: str
    differences: Sequence[Estimate]  # For each contrast.


def helps(differences: Sequence[Estimate]) -> str:
    """The verdict on "it helps". An interval that spans zero shows nothing either way."""
    if any(difference.high < 0 for difference in differences):
        return FAILS
    return HOLDS if all(difference.low > 0 for difference in differences) else UNDECIDED


def helps_up_to_a_point(differences: Sequence[Estimate]) -> str:
    """The first step must gain. The second must show no gain, and be surely less than the first."""
    first, second = differences
    if first.high < 0 or second.low > 0:
        return FAILS
    return HOLDS if first.low > 0 and second.high < first.low else UNDECIDED


CLAIMS = (
    Claim(
        "Communication helps up to a point",
        [Contrast("e", "EA2", "EA1"), Contrast("e", "EA3", "EA2")],
        helps_up_to_a_point,
    ),
    Claim("A larger rule base helps", [Contrast("e", "EA2", "EA4")], helps),
    Claim("A larger rule base helps under noise too", [Contrast("e", "EA9+", "EA9")], helps),
    Claim(
        "A shorter genetic step helps under noise",
        [Contrast("e", "EA8", "EA6"), Contrast("s_throughput", "EA8", "EA6")],
        helps,
    ),
)


def findings(study: Study) -> Iterator[Finding]:
    return (_test(claim, study) for claim in CLAIMS)


def against_controls(study: Study) -> Iterator[Finding]:
    """Compare each arm with its controls. Fewer traps are better, so for those the difference is reversed."""
    for name, arm in study.items():
        for control in arm.controls:
            contrasts = [Contrast("cer", name, control), Contrast("tcr", control, name)]
            yield _test(
                Claim(f"{name} finds more content and hits fewer traps than {control}", contrasts, helps), study
            )


def _test(claim: Claim, study: Study) -> Finding:
    if not all(name in study for name in claim.arms):
        return Finding(claim, NOT_RUN, [])
    differences = [study[first].minus(study[second], indicator) for indicator, first, second in claim.contrasts]
    return Finding(claim, claim.judge(differences), differences)
