"""Words whose point does not end a sentence. One that is listed in lower case counts in any case."""

_ENGLISH = """
    mr mrs ms messrs dr prof jr sr st mt ft lt sgt capt cmdr cpl pvt adm supt govt pres dept univ assn bros inc ltd
    corp ave blvd rd vs v etc cf viz al approx esp incl excl resp misc ibid eds pp vol vols eq eqs feb apr aug sept
    oct nov dec lb lbs oz sq yr yrs hr hrs eg gen Gov Co Ph Col Maj Rev Sen Rep Hon Fr Fig Figs Esq Brig Calif
"""
_POLISH = """
    np tzw tzn tj itd itp ul pl godz tys inż mgr hab płk ppłk mjr kpt ks św woj pow ds wg ww jw zob
    przyp ang łac niem ur zm nr r
"""
_GERMAN = "bzw usw ggf evtl vgl inkl bspw sog mio mrd abb dipl geb str"
_ROMANCE = "mme mlle mmes sra srta dra ud uds ej pág núm avda sig dott ecc"
_CYRILLIC = "г гг ул стр см напр тыс млн млрд руб проф др пр св вул"

ALWAYS = frozenset(f"{_ENGLISH} {_POLISH} {_GERMAN} {_ROMANCE} {_CYRILLIC}".split())

# These are also words, or letters, so they are abbreviations only in "no. 5".
BEFORE_NUMBERS = frozenset(
    """
    no nos fig figs art sec ch chap para ref tab op ex ext tel est min max ca jan mar jun jul sep mon tue wed thu fri
    sat sun ok ust poz pkt rys rozdz abs b c d n p s t с
    """.split()
)

# And these are abbreviations wherever the sentence plainly goes on: before a word in lower case.
BEFORE_LOWER_CASE = frozenset(
    "min max sec est ed dep ca jan mar jun jul sep por dot im ok w m zł mln mld tłum co".split()
)

# A capital before one of these is no initial: "It began in World War I. The ..."
OPENERS = frozenset("The This That These Those There They Their It Its He His She Her We In But However Then".split())

ANY = frozenset(word.lower() for word in ALWAYS | BEFORE_NUMBERS | BEFORE_LOWER_CASE)
