"""`rules test` and `rules learn`."""

import json
import random

import pytest

from benchmarks import subjects
from salticid.errors import Error, UsageError
from salticid.rules import example_files, learning, parse
from salticid.rules.examples import Example, score
from tests.commands import invoke
from tests.server import prose
from tests.shared import shared

YES, NO = '"Żółty" kot, i pies', "No dog; no cat"


@pytest.mark.parametrize(
    "text",
    [
        f"1\t{YES}\n0\t{NO}\n",
        f"# Pets\n\n{YES}\tyes\n{NO}\tNo",
        f"label,sentence\n1,{YES}\n0,{NO}",
        f'Pets\n\nid;Text;Label;note\n7;"""Żółty"" kot, i pies";TRUE;\n;;;\n8;"{NO}";FALSE;hard',
        f"zdanie\tocena\n{YES}\ttak\n{NO}\tnie",
        f"+ {YES}\n- {NO}",
        f"pos: {YES}\nneg: {NO}",
        json.dumps({"text": YES, "label": True}) + "\n" + json.dumps({"sentence": NO, "label": 0}),
        json.dumps([{"text": YES, "label": "positive"}, {"text": NO, "label": -1}], indent=2),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_examples_as_people_keep_them(tmp_path, text, encoding):
    (file := tmp_path / "examples").write_text(text, encoding, newline="\r\n")
    assert [example[:2] for example in example_files.read(file)] == [(YES, True), (NO, False)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no examples"),
        ("1\ta cat\nmaybe\ta dog", "line 2: the label 'maybe'"),
        ("label,text\n1,a cat\n0", "line 3: the sentence is missing"),
        ("Pets\n1\ta cat", "line 1: the sentence is missing"),
        ("spam\ta cat\nham\ta dog", "--positive"),
        ('{"text": "a", "label": 1}\n{"text": "b"}', "line 2: expected an object"),
    ],
)
def test_a_wrong_example_is_named(tmp_path, text, said):
    (file := tmp_path / "examples").write_text(text)
    with pytest.raises(UsageError, match=said):
        example_files.read(file)


def test_no_example_is_lost_to_a_stray_quotation_mark_or_a_hashtag(tmp_path):
    (file := tmp_path / "examples").write_text('"It began\t1\n#cats rule\t0\nand it ended."\t1')
    assert [example.positive for example in example_files.read(file)] == [True, False, True]


def test_the_figures_and_the_mistakes(tmp_path):
    lines = ["pet\tA cat.", "pet\tA dog.", "pet\tA rat.", "other\tA cat burglar.", "tool\tAn axe."]
    (file := tmp_path / "pets.tsv").write_text("\n".join(lines))
    command = ["rules", "test", "-e", "cat", file, "--positive", "pet"]
    found = json.loads(invoke(*command, "--json").stdout)
    assert [found[name] for name in ("accuracy", "precision", "recall")] == pytest.approx([2 / 5, 1 / 2, 1 / 3])
    assert [(it["line"], it["rule"]) for it in found["mistakes"]] == [(2, None), (3, None), (4, "cat")]
    shown = invoke(*command).stdout
    assert "Line 2 was missed: A dog." in shown and "Line 4 should not match: A cat burglar." in shown


def test_the_learner_finds_stems_pairs_and_exceptions(tmp_path):
    def make(seed):
        draw = random.Random(seed)
        kinds = [["wojna"], ["wojnę"], ["wojny"], ["aspirin", "nausea"], ["jaguar"], ["jaguar"]]
        kinds += [["aspirin"], ["nausea"], ["jaguar", "car"], ["car"], [], []]
        for number in range(360):
            words = prose((seed, number), 6)[:-1].split() + kinds[number % 12]
            yield Example(" ".join(draw.sample(words, len(words))), number % 12 < 6)

    (file := tmp_path / "examples.tsv").write_text("".join(f"{it.positive}\t{it.text}\n" for it in make(1)))
    result = invoke("rules", "learn", file)
    rules = parse(result.stdout)
    assert len(rules.rules) <= 8 and "wojn*" in result.stdout and "accuracy 100.0%" in result.stderr
    assert score(rules, list(make(2))).accuracy == 1


def test_what_cannot_be_learned_is_said():
    with pytest.raises(UsageError, match="All the examples are positive"):
        learning.learn([Example("A cat", True)], 30)
    with pytest.raises(Error, match="No word or phrase"):
        learning.learn([Example("A cat", True), Example("A cat", False)], 30)


def test_learned_rules_tell_the_encyclopedias_subjects():
    shared("data/graph-wikispeedia")
    accuracies = []
    for subject in subjects.subjects()[::2]:
        training, held_out = next(subjects.folds(subject, subjects.opening))
        accuracies.append(score(parse(learning.learn(training, 30)), held_out).accuracy)
    assert sum(accuracies) / len(accuracies) > 0.85
