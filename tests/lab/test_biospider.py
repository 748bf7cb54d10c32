"""`salticid lab biospider`, as it is used."""

import json
import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from salticid.cli.lab.biospider import biospider
from salticid.errors import UsageError
from salticid.lab import parameters
from salticid.lab.biospider import claims, page, paper, runs, study
from salticid.lab.biospider.indicators import INDICATORS
from salticid.lab.biospider.settings import Setup


def lab(*arguments):
    result = CliRunner().invoke(biospider, ["--workers", "1", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout, parse_constant=pytest.fail) if "--json" in arguments else result.stdout


def test_a_run_has_every_indicator_and_repeats_exactly():
    found = lab("--epochs", 60, "--json")
    assert all(isinstance(found[name], float) for name in INDICATORS) and len(INDICATORS) == 13
    assert found["e"] == pytest.approx(1 + (found["eur"] - found["elr"]) / found["ear"])
    spiders = found["arms"]["learning"]["runs"][0]["spiders"]
    assert found["cer"] == pytest.approx(sum(spider["found"] for spider in spiders) / 600)
    assert found == lab("--epochs", 60, "--json") != lab("--epochs", 60, "--json", "--seed", 2)


def test_processes_give_the_same_figures():
    options = "--epochs", 20, "--runs", 3, "--json"
    assert lab(*options, "--workers", 2) == lab(*options)


def test_learning_spiders_clearly_beat_both_controls():
    plan = study.plan(Setup(epochs=450, max_spiders=10), ["EA3"], controlled=True)
    found = study.conduct(plan, 3, workers=1)
    assert [finding.verdict for finding in claims.against_controls(found)] == ["holds", "holds"]
    learning = found["EA3"]
    for control in (found[name] for name in learning.controls):
        assert learning.estimate("cer").mean > 2 * control.estimate("cer").mean
        assert learning.estimate("tcr").mean < control.estimate("tcr").mean / 1.5


@pytest.mark.parametrize("step", ["--genetic-step", "--communication-step"])
def test_each_step_acts_when_it_is_due(step):
    never, late, early = (lab("--epochs", 50, step, every, "--json")["energy"] for every in (0, 51, 20))
    assert never == late != early


def test_all_runs_table_2_over_ten_seeds_beside_table_3():
    found = lab("--experiment", "all", "--epochs", 1, "--width", 8, "--height", 8, "--json")
    arms = found["arms"]
    assert list(arms) == [*paper.TABLE_2, "EA9+", "naive 5%", "naive 30%", "random"]
    assert all([each["seed"] for each in arm["runs"]] == list(range(1, 11)) for arm in arms.values())
    assert [arms["EB4"]["settings"][name] for name in paper.VARIED] == [50, 500, 1500, 0.3]
    assert arms["EA5"]["paper"]["tcr"] == 0.014773 and arms["EB1"]["paper"] is None and arms["EA5"]["same_as"] == "EA2"
    assert [claim["verdict"] for claim in found["claims"]] == ["undecided"] * 4  # One epoch can show nothing.


def test_each_claim_compares_experiments_that_differ_in_one_setting():
    for _, first, second in (contrast for claim in claims.CLAIMS for contrast in claim.contrasts):
        assert len(paper.settings_of(first).items() - paper.settings_of(second).items()) == 1


def test_the_table_has_intervals_and_says_what_a_claim_still_needs(tmp_path):
    text = lab("--experiment", "ea2,EA4", "--epochs", 10, "--runs", 2, "--traps", "20%", "--plots", tmp_path / "new")
    assert re.search(r"EA2 +-?[\d.]+ ±[\d.]+ +1\.641 ", text) and "Not as by default: traps 0.2." in text
    assert "needs --experiment EA6,EA8" in text and "e: EA2 - EA4" in text
    for name in INDICATORS:
        assert len(ElementTree.parse(tmp_path / "new" / f"{name}.svg").findall("{*}polyline")) == 4


def test_spiders_that_die_out_end_the_run(tmp_path):
    options = "--first-energy", 1, "--content", 0.001, "--runs", 2, "-o", tmp_path / "a.html"
    assert "died out: learning (2 of 2)" in lab(*options)
    assert json.loads((tmp_path / "a.json").read_text())["content_value_dispersal"] is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_come_from_a_file_and_an_option_wins(tmp_path, encoding):
    (path := tmp_path / "s.toml").write_bytes('epochs = 9\r\n[world]\r\nvision-error = "30%"\r\n'.encode(encoding))
    assert lab("--settings", path, "--epochs", 5, "--json") == lab("--epochs", 5, "--vision-error", 0.3, "--json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[world]", "no settings"),
        ("epochs: 5", "as TOML.*line 1"),
        ("epoch = 5", "Did you mean epochs"),
        ("vision_error = 30", "share from 0 to 1"),
        ("spiders = true", "whole number"),
        ("move_cost = nan", "expected a number"),
        ("epochs = 5\n[more]\nepochs = 6", "twice"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "s.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        parameters.given(Setup, {}, path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--experiment EC1", "EA1 to EA9"),
        ("--experiment EA1 --max-rules 5", "its own max-rules"),
        ("--vision 4", "3, 5 or 7"),
        ("--width 1000", "`width='1000'`.*3 to 200"),
        ("--content 0.9", "at most 90%"),
        ("--width 5 --height 5", "vacant cells"),
        ("--max-rules 100000 --spiders 21", "2,000,000"),
        ("--settings nowhere.toml", "No such file"),
        ("-o report.pdf", "HTML"),
        (f"--plots {__file__}/plots", "Cannot write in"),
    ],
)
def test_wrong_options_are_refused_with_their_cause(options, cause):
    with pytest.raises(UsageError, match=cause):
        lab(*options.split())


def test_the_film_has_the_worlds_last_state():
    setup = Setup(epochs=40)
    film, kinds = runs.run(setup, filmed=True).film, {}
    for _, changes, _ in film["frames"]:
        kinds |= dict(zip(changes[::2], changes[1::2], strict=True))
    ecosystem = runs.Ecosystem(setup)
    for _ in range(40):
        ecosystem.advance()
    assert [kinds.get(cell, 0) for cell in range(1600)] == ecosystem.world.pages.tolist()
    assert film["frames"][-1][2][1::3] == ecosystem.living["cell"].tolist()


def test_the_replay_plays_pauses_and_winds_back(tmp_path, browser):
    from playwright.sync_api import sync_playwright

    found = study.conduct(study.plan(Setup(epochs=40), [], False), 1, filmed=True)
    (path := tmp_path / "replay.html").write_text(page.html(found), "utf-8")
    with sync_playwright() as playwright:
        tab, errors = playwright.chromium.launch(executable_path=browser).new_page(), []
        tab.on("pageerror", errors.append)
        tab.clock.install(time=0)
        tab.goto(path.as_uri())
        tab.clock.pause_at(3600)

        def after(milliseconds):
            tab.clock.run_for(milliseconds)
            return int(tab.input_value("#position")), tab.evaluate("document.querySelector('canvas').toDataURL()")

        start = after(200)
        tab.get_by_role("button", name="Play").click()
        playing = after(500)
        tab.get_by_role("button", name="Pause").click()
        assert start[0] == 0 < playing[0] < 40 and playing[1] != start[1] and after(500) == playing
        tab.select_option("#speed", label="fastest")
        tab.get_by_role("button", name="Play").click()
        assert (
            after(300)[0] == 40 and tab.inner_text("#play") == "Play" and "Epoch 40 of 40" in tab.inner_text("#status")
        )
        tab.fill("#position", "0")
        assert after(0) == start and not errors
