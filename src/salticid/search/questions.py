"""What it is for a page to have all the words of a question.

It need not say `how`, `do` or `I`. And since a long page has most everyday words somewhere, they must stand together.
"""

from collections.abc import Iterable

import numpy as np

from salticid.extract import words
from salticid.search.columns import Ints, Mask
from salticid.search.query import MOST_WORDS, Condition, Field, Query, Term
from salticid.search.view import View

_PASSAGE = 300  # Words.
# Being rare in a manual, these would weigh more than the subject does.
_OPENING = frozenset("how what which why when where who can could should would do does did is are".split())
_ASKING = _OPENING | set("i me my we our your its their them they there if has had been were s".split())


def subject_of(query: Query, languages: Iterable[str]) -> Query:
    """The query itself, unless it is a question. A word in capitals stays, as it may be a keyword or a name."""
    opening = words.split(query.prose.lower())
    if not (query.prose.endswith(("?", "？", "؟")) or (len(opening) > 3 and opening[0] in _OPENING)):
        return query
    from salticid.extract.language import COMMON_WORDS  # It loads a detector, which other queries do without.

    lists = [{*COMMON_WORDS["en"].split(), *_ASKING}, *({*COMMON_WORDS.get(one, "").split()} for one in languages)]
    common = max(lists, key=lambda common: len(common.intersection(opening)))

    def is_common(term: object) -> bool:
        return isinstance(term, Term) and all(w.lower() in common and not (w[1:] and w.isupper()) for w in term.words)

    kept = tuple(clause for clause in query.clauses if clause in query.required or not is_common(clause[0].wanted))
    subject = query._replace(clauses=kept, question=Term(tuple(opening[:MOST_WORDS]), is_exact=True))
    return subject if subject.terms else query


def are_together(view: View, query: Query, rows: Ints) -> Mask:
    """Which of these matches have the plain words in one passage, or in their title."""
    is_long = view.columns.text_length[rows] > _PASSAGE
    terms = [term for term in query.terms if (Condition(term),) in set(query.clauses) - set(query.required)]
    if len(terms) < 2 or not is_long.any():
        return np.ones(len(rows), bool)
    half, wanted = _PASSAGE // 2, view.columns.having(rows[is_long], as_addresses=False)
    counts = view.columns.text_length[rows].astype(np.intp) // half + 2  # Passages overlap by half.
    starts = np.zeros(view.columns.count, np.intp)
    starts[rows] = np.cumsum(counts) - counts
    has_all = np.ones(counts.sum(), bool)
    for term in terms:
        has = np.repeat(view.has(term, Field.TITLE)[rows], counts)
        owners, positions = view.lookup.places(term, wanted)
        passages = starts[owners] + positions // half
        has[passages] = has[passages + 1] = True
        has_all &= has
    return ~is_long | np.logical_or.reduceat(has_all, starts[rows])
