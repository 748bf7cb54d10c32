import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from salticid.extract import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pg_dump isn't well-known", "pg dump isn t well known"),
        ("C++11, C# and count++ in a#b", "c++ 11 c# and count in a b"),
        ("Crème BRÛLÉE, Straße, Łódź, İstanbul", "creme brulee strasse lodz istanbul"),
        ("cre\u0300me hy\u00adphen ﬁne ＡＢＣ", "creme hyphen fine abc"),
        ("Ёлка йод ΟΔΌΣ", "елка йод οδοσ"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("東京のSQLガイド。ｶﾞ", "東 京 の sql ガ イ ド ガ"),
        ("", ""),
    ],
)
def test_splitting_and_folding(text, expected):
    assert [words.fold(word) for word in words.split(text)] == expected.split()


@pytest.mark.parametrize(
    ("language", "forms"),
    [("en", "Connections connected"), ("de", "Häuser Haus"), ("fr", "mangées manger"), ("ru", "книги книга")],
)
def test_the_forms_of_a_word_share_a_stem(language, forms):
    assert len(set(words.terms(forms, language))) == 1
    assert len(set(words.terms(forms, None))) == len(set(words.terms(forms, "zz"))) == 2


def test_unspaced_text_gives_pairs():
    assert words.terms("東京都、猫 running", "en") == ["東京", "京都", "猫", "run"]


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_gives_terms_without_spaces(text):
    assert [match[0] for match in words.find(text)] == words.split(text)
    assert all(term.split() == [term] for term in words.terms(text, "en"))
