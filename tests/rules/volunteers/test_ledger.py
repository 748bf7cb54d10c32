"""A gateway's decisions, on a simulated clock."""

import io
from random import Random

import pytest

from salticid.rules import Matcher, parse, sentences
from salticid.rules.volunteers.ledger import Volunteer
from salticid.rules.volunteers.options import BATCH, VolunteerOptions
from salticid.rules.volunteers.verifier import Verifier

RULES = parse("cat")
MATCHER = Matcher(RULES)


def honest(text):
    return frozenset(n for n, sentence in enumerate(sentences.split(text)) if MATCHER.match(sentence))


def lazy(text):
    return frozenset()


def boastful(text):
    return frozenset({0, 99})


class Job:
    def __init__(self, texts, seed=0, **terms):
        self.verifier = Verifier(RULES, VolunteerOptions(**terms), io.BytesIO(), Random(seed), 0)
        self.ledger, self.now, self.texts, self.found = self.verifier.ledger, 0, [], []
        self.add(texts)

    def add(self, texts):
        for text in texts:
            self.verifier.add(len(self.texts), text, self.now)
            self.texts.append(text)

    def turn(self, volunteer, behaviour):
        if (batch := self.ledger.lease(volunteer, self.now)) and behaviour:
            self.verifier.hear(volunteer, [behaviour(self.verifier.text(task)) for task in batch], self.now)

    def serve(self, seconds=0.1):
        self.now += seconds
        self.ledger.expire(self.now)
        while self.verifier.do_chore(self.now):
            pass
        self.found += [(id, match.sentence) for id, matches in self.verifier.results() for match in matches]

    def run(self, crowd):
        while self.ledger.open:
            for volunteer, behaviour in crowd.items():
                self.turn(volunteer, behaviour)
            self.serve()
            assert self.now < 1000

    def is_right(self):
        truth = [(id, match.sentence) for id, text in enumerate(self.texts) for match in MATCHER.matches(text)]
        return sorted(self.found) == sorted(truth)


def stories(count, seed=0, share=0.3):
    draw = Random(seed)
    return [" ".join(f"A {'cat' if draw.random() < share else 'dog'} {n}!" for n in range(3)) for _ in range(count)]


def test_with_nobody_the_server_waits_and_then_works():
    job = Job(stories(5), wait=15)
    job.serve(14)
    assert not job.found
    job.serve(2)
    assert job.is_right() and job.found


def test_honest_volunteers_do_most_of_the_work_and_get_the_credit():
    job, crowd = Job(stories(3000)), {Volunteer(0): honest for _ in range(4)}
    job.run(crowd)
    size = sum(map(len, job.texts))
    assert job.is_right() and size / 50 < job.verifier.own_work < size / 5
    assert sum(volunteer.credit for volunteer in crowd) == pytest.approx(2 * size, rel=0.01)


@pytest.mark.parametrize("seed", range(150))
def test_any_crowd_of_idlers_boasters_and_leavers_changes_nothing(seed):
    draw = Random(seed)

    def fickle(text):
        job.serve(draw.choice([0, 0, 0, 11]))
        return honest(text)

    job = Job(stories(draw.randint(1, 150), seed, draw.choice([0.003, 0.3])), seed, spot_checks=draw.choice([0, 0.05]))
    crowd = {Volunteer(0): draw.choice([honest, honest, lazy, lazy, boastful, None, fickle]) for _ in range(seed % 8)}
    job.run(crowd)
    assert job.is_right()
    assert not any(it.dropped == "wrong" for it, behaviour in crowd.items() if behaviour in (honest, fickle))
    assert not any(
        it.credit for it, behaviour in crowd.items() if behaviour in (boastful, None) or it.dropped == "wrong"
    )


def test_what_two_liars_agreed_on_is_done_again_once_one_is_caught():
    job, pair = Job(stories(10), spot_checks=0), [Volunteer(0), Volunteer(0)]
    job.run(dict.fromkeys(pair, honest))
    job.add(stories(20, 1))
    job.run(dict.fromkeys(pair, lazy))
    assert not job.is_right() and all(volunteer.credit for volunteer in pair)
    job.add(["A cat."])
    job.turn(newcomer := Volunteer(job.now), honest)
    job.run({newcomer: honest} | dict.fromkeys(pair, lazy))
    assert job.is_right() and [(it.dropped, it.credit) for it in pair] == [("wrong", 0)] * 2


def test_spot_checks_catch_liars_who_were_honest_at_first():
    job, pair = Job(stories(10)), [Volunteer(0), Volunteer(0)]
    job.run(dict.fromkeys(pair, honest))
    job.add(stories(300, 1))
    job.run(dict.fromkeys(pair, lazy))
    assert job.is_right() and job.ledger.liars == 2


def test_a_lease_that_runs_out_goes_to_another_and_a_staller_is_dropped():
    job, (first, second, third) = Job(["A cat."], lease=10), [Volunteer(0) for _ in range(3)]
    assert job.ledger.lease(first, 0) and job.ledger.lease(second, 0) and not job.ledger.lease(third, 9)
    job.ledger.expire(10)
    assert job.ledger.lease(third, 10)
    assert [bool(job.ledger.lease(first, 10)) for _ in range(3)] == [True, True, False] and first.dropped == "slow"


def test_a_text_too_long_for_a_batch_is_the_servers():
    job = Job(["A cat" + " dog" * BATCH])
    assert not job.ledger.lease(Volunteer(0), 0)
    job.serve()
    assert job.is_right() and job.found
