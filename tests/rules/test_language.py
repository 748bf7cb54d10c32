"""The language, case by case."""

import pickle

import pytest

from salticid.rules import Matcher, RuleError, Source, parse, sentences, words
from salticid.rules.sentences import unwrap


def found(rules, text):
    return list(Matcher(parse(rules)).matches(text))


@pytest.mark.parametrize(
    ("rules", "matching", "others"),
    [
        ("bomb", "A BOMB!|time-bomb|(bomb)|a_bomb|'bomb'", "bombs|bomb's|abomb"),
        ("respons*", "respons|Responsible", "irresponsible"),
        ("*ing[+]b*b", "ing bb|sing bob", "sing b|sings bob|sing b b"),
        ("un-friendly", "unfriendly|un friendly|un-friendly|Un‑friendly", "friendly|un very friendly"),
        ("un-friend*[+]dog", "unfriendly dog|un friendly dog", "un friendly old dog"),
        ("don't", "don't|DON’T", "dont|don t"),
        ("don’t", "don't", "don"),
        ("3.50[/]1,000", "It is 3.50.|$1,000", "3. 50|3,50|13.50|1, 000"),
        ("żółć", "ŻÓŁĆ|z\u0307o\u0301łc\u0301", "zolc|żołć"),
        ("z*", "zolc", "z\u0307ółć"),
        ("straße[/]οδός[/]istanbul", "STRASSE|ΟΔΌΣ|İstanbul", "οδος"),
        ("हिन्दी", "यह हिन्दी है", "हिन्द"),
        ("friendly", "friend\u00adly", "friend ly"),
        ("!play", "work|played", "we play|---"),
        ("aa[&=1]bb", "aa x bb|bb x aa|aa bb bb", "aa bb|aa x x bb"),
        ("aa[&>1]bb", "bb x x aa", "bb x aa"),
        ("aa[&<2]bb", "bb aa|aa x bb", "aa x x bb"),
        ("aa[&<2]aa", "aa aa", "aa"),
        ("aa[&]aa", "aa", "bb"),
        ("aa[+]bb", "aa, bb|aa x aa bb", "bb aa|aa x bb|aa. bb"),
        ("aa[+=2]bb", "aa x x bb", "aa x bb|bb x x aa"),
        ("aa[+>1]bb", "aa x x bb", "aa x bb"),
        ("aa[+<2]bb", "aa bb|aa x bb", "aa x x bb"),
        ("aa[+<0]bb[/]cc", "cc", "aa bb"),
        ("aa[+*]bb", "aa bb|aa x x x x bb", "bb aa"),
        (f"aa[+<{'9' * 5000}]bb", "aa x bb", "bb aa"),
        ("dirty[+]!bomb", "dirty laundry|it is dirty|dirty bomb, dirty work", "dirty bomb|laundry"),
        ("!dirty[+]bomb", "bomb|dirty old bomb", "dirty bomb"),
        ("aa[&<2]!bb", "bb x x aa", "bb x aa|aa x bb"),
        ("NO: !bomb\ndirty[+](NO)", "dirty old bomb", "dirty bomb"),
        ("dirty[+](!bomb){_userwordcount>1}", "dirty old bomb", "dirty|dirty bomb"),
        ("dirty[+](!bomb[&]!work)", "dirty old bomb", "dirty work|dirty bomb"),
        ("dirty[+](bomb[/]!b*)", "dirty bomb|dirty old bob", "dirty bob"),
        ("aa[+]bb[&<2]cc", "aa cc bb|aa bb x cc", "cc aa bb"),
        ("(aa[+]bb)[&<2]cc", "cc aa bb", "aa cc bb"),
        ("aa[/]bb[&]cc[+]dd", "aa|cc dd bb", "bb dd cc"),
        ("(aa[&]bb)[+]cc", "bb x aa cc", "aa cc bb"),
        ("aa{_userwordcount==3}", "aa b-c", "aa b|aa b c d"),
        ("aa{_usercharcount==6}", "aa,   z\u0307𐐨ß!", "aa bb"),
        ("!aa{_userwordcount<2}", "aa bb|bb", "aa"),
        ("WAR: battle\nwar[+]WAR", "war battle", "war war|battle battle"),
        ("war: war[/]battle\nwar", "war|battle", "peace"),
        ("UNUSED: aa\nbb", "bb", "aa"),
        ("A:\n  aa[/] # or\n\n  bb\n(\n A [+]\n cc\n)\ndd # [", "bb cc|dd", "aa"),
    ],
)
def test_a_rule_matches_what_it_should(rules, matching, others):
    assert [text for text in f"{matching}|{others}".split("|") if found(rules, text)] == matching.split("|")


def test_a_match_names_its_rules_and_the_words_that_took_part():
    (match,) = found("NO: x\naa[+<2]bb  # near\nzz\ncc[&]!\n NO", "Hi.  Aa, 😀 bb and bb,  then cc cc. aa")
    assert match.sentence == "Aa, 😀 bb and bb, then cc cc."
    assert match.rules == ("aa[+<2]bb", "cc[&]!NO")
    assert match.words == ["Aa", "bb", "cc", "cc"] and match.spans[1] == (6, 8)


def test_a_matcher_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(Matcher(parse("aa*")))).match("aab")


@pytest.mark.parametrize(
    "marked",
    [
        "One. |two! |Three? |Four… |Five\n|six\t|seven",
        "Dr. J. R. Smith of the U.S. Army paid 3.50, e.g. for apples etc. and left. |So did we.",
        "Prof. Nowak mieszka przy ul. Długiej, m.in. od 1990 r. z żoną. |Ż. Kowalska nie.",
        "See no. 5 and fig. 2. |He said no. |Then he left in 1939. |It was 5 °C. |Cold. |So was I. |Then, he",
        '"Stop!" he said. |"Why?" |Well... maybe. |(It ended.) |It did.[12] |See example.com now.',
        "你好。|再见！」|यह है। |Koniec",
    ],
)
def test_sentences_end_where_they_should(marked):
    assert "|".join(sentences.split(marked.replace("|", ""))) == marked


def test_an_endless_sentence_is_cut():
    assert [len(words.split(piece)) for piece in sentences.split("a " * 20_001)] == [10_000, 10_000, 1]


def test_many_lines_with_no_stop_are_a_list():
    assert sentences.split(unwrap("so it goes\n" * 10).strip()) == ["so it goes\n"] * 9 + ["so it goes"]


def test_wrapped_lines_are_joined_and_nothing_else():
    text = (
        "# A heading\nwrapped\nline\n\nA title\nThis line is as long as the page is wide, and goes on to\nWarsaw\n"
        "- an item\n  in two lines\n2. another\n\n| one | two |\nthree\tfour\n\n> quoted\n> twice"
    )
    assert [" ".join(found) for found in map(words.split, sentences.split(unwrap(text))) if found] == [
        *("A heading", "wrapped line", "A title", "This line is as long as the page is wide and goes on to Warsaw"),
        *("an item in two lines", "another", "one", "two", "three", "four", "quoted twice"),
    ]


@pytest.mark.parametrize(
    ("rules", "line", "column", "said"),
    [
        ("dirty bomb", 1, 7, "Put [+] between"),
        ("aa OR bb", 1, 4, "Did you mean [/]?"),
        ("aa|bb", 1, 3, "the operator [/]"),
        ("aa\r\nbb[+<=3]cc", 2, 3, "Did you mean [+<4]?"),
        ("aa[+<x]bb", 1, 3, "whole number"),
        ("aa[+bb", 1, 3, "never closed"),
        ("aa[/]\n\n", 1, 3, "nothing follows"),
        ("A: aa[/]\nB: bb\nB", 1, 6, "nothing follows"),
        ("A:", 1, 2, "nothing follows"),
        ("aa\n[/]bb", 2, 1, "end of that line"),
        ("(aa[/]bb\ncc", 1, 1, "never closed"),
        ("aa)", 1, 3, "closes nothing"),
        ("()", 1, 2, "is needed before"),
        ("!aa[+]!bb", 1, 4, "both sides"),
        ("aa[+]!(bb[/]!cc)", 1, 3, "negation within"),
        ("aa{_userwordcont<3}", 1, 4, "Did you mean _userwordcount?"),
        ("aa{_userwordcount=3}", 1, 18, "<, == or >"),
        ("aa{_userwordcount<-1}", 1, 19, "whole number"),
        ("U.S.", 1, 2, "U[+]S"),
        ('"dirty bomb"', 1, 1, "no quotation marks"),
        ("aa--bb", 1, 3, "hyphen"),
        ("M_wojna: wojna\naa[+]M_wojan", 2, 6, "Did you mean M_wojna?"),
        ("WAR: war\nHELP: help\nWAR[+<5]HLEP", 3, 9, "Did you mean HELP?"),
        ("A: aa\nA: bb\nA", 2, 1, "already defined, in line 1"),
        ("# words\nWAR: war", 2, 1, "only definitions"),
        ("(" * 101 + "a" + ")" * 101, 1, 101, "more than 100 deep"),
        ("a-" * 65 + "a", 1, 1, "more than 64 hyphens"),
    ],
)
def test_a_mistake_has_its_place_and_a_hint(rules, line, column, said):
    with pytest.raises(RuleError) as caught:
        parse(Source(rules, "my.rules"))
    heading, _, caret, *_ = str(caught.value).split("\n")
    assert heading.startswith(f"my.rules, line {line}, column {column}: ") and said in str(caught.value)
    assert caret == " " * (2 + min(column - 1, 61)) + "^"


def test_the_caret_allows_for_wide_characters_and_tabs():
    with pytest.raises(RuleError, match="\n   炸弹 bomb\n        \\^"):
        parse("\t炸弹 bomb")


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ("WAR: war\nWAR\nWARS", "Did you mean WAR?"),
        ("drugs: aspirin\ndrgus", "Did you mean drugs?"),
        ("WAR\nWAR: battle", "not defined yet"),
        ("WAR: battle\nwar[/]War[/]NATO", None),
    ],
)
def test_a_word_that_may_be_a_name_gets_a_warning(rules, said):
    assert [said in str(warning) for warning in parse(rules).warnings] == [True] * bool(said)


@pytest.mark.parametrize(
    ("rules", "text", "count"),
    [
        ("a*" * 200 + "c*b", "a" * 50_000 + "b", 0),
        ("a-" * 40 + "b", "a " * 200 + "c b", 0),
        ("[+*]".join("a" * 30) + "[+]b", "b " + "a " * 1000, 0),
        ("[+<200]".join("a" * 30) + "[+]b", "b " + "a " * 2000, 0),
        ("[&>0]".join("*" * 10), "a " * 300, 1),
        ("N0: a\n" + "".join(f"N{n + 1}: N{n}[&]N{n}[/]N{n}[+]N{n}\n" for n in range(300)) + "N300", "a a a", 1),
        ("[+]".join("a" * 3000), "a " * 10, 0),
        ("!" * 10_001 + "(b[/]c[&]d[+]e[&<2]" * 100 + "a" + ")" * 100, "a", 1),
        ("a", "." * 200_000 + ")" * 200_000 + "a" + "\u00ad" * 200_000, 1),
    ],
)
def test_what_would_make_a_backtracking_matcher_hang(rules, text, count):
    assert len(found(rules, text)) == count
