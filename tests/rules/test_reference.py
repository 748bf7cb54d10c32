import random

from salticid.rules import Matcher, parse, sentences, words
from tests.rules import reference


def test_the_matcher_agrees_with_the_reference():
    matched = missed = overmarked = 0
    for seed in range(2000):
        trees, rules, expected, text = reference.random_case(random.Random(seed))
        matcher = Matcher(parse(rules))
        split = [sentence for sentence in sentences.split(text) if words.split(sentence)]
        assert list(map(words.split, split)) == expected, seed
        for sentence, its_words in zip(split, expected, strict=True):
            truth = set().union(*(reference.matches(tree, its_words) for tree in trees))
            found = matcher.match(sentence)
            assert bool(found) == bool(truth), (seed, rules, sentence)
            matched, missed = matched + bool(truth), missed + (not truth)
            if found:
                used = {index for match in truth if match for index in match[2]}
                marked = {len(words.split(found.sentence[:start])) for start, _ in found.spans}
                assert marked >= used, (seed, rules, sentence)
                overmarked += marked != used
    assert min(matched, missed) > 4000
    assert overmarked < matched / 1000  # Deep within operators that take either order, a spare word can be marked.


def test_a_long_text_gives_what_its_sentences_give_one_by_one():
    cases = [reference.random_case(random.Random(seed)) for seed in range(60)]
    long_words = "Sixteenlettersxx sixteenlettersxxing. Sixteenlettersxxbomb, sixteenlettersxx. "
    text = "".join(case[3] for case in cases) + long_words
    for rules in ["*bomb", "nowhere", "sixteenlettersxx", *(case[1] for case in cases[:40])]:
        matcher = Matcher(parse(rules))
        expected = list(filter(None, map(matcher.match, sentences.split(text))))
        assert list(matcher.matches(text)) == expected
        assert not list(matcher.matches("-" * 5000))
