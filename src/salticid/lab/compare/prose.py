"""The words and text of a generated web. The words are real, so that a topic, a thesaurus or a model works there."""

from collections.abc import Sequence
from random import Random

_LENGTH, _PIECE = 6000, 14  # Words.
_OWN, _BORROWED, _PLAIN = 0.2, 0.03, 0.45  # Shares of the words. The rest are small ones.


class Prose:
    def __init__(self, own: Sequence[str], borrowed: Sequence[str], random: Random) -> None:
        """A few words are `borrowed` from other topics, so that no word alone proves anything."""
        kinds = random.choices(
            [own, borrowed, COMMON, SMALL], [_OWN, _BORROWED, _PLAIN, 1 - _OWN - _BORROWED - _PLAIN], k=_LENGTH + _PIECE
        )
        self._words = [kind[int(len(kind) * random.random() ** 1.5)] for kind in kinds]

    def paragraph(self, number: int) -> str:
        """Two pieces, chosen by a hash of the number, so that different numbers seldom give the same text."""
        one, other = divmod(number * 0x9E3779B97F4A7C15 % (2**61 - 1) % _LENGTH**2, _LENGTH)
        return f"<p>{self._piece(one)}. {self._piece(other)}.</p>"

    def _piece(self, start: int) -> str:
        return " ".join(self._words[start : start + _PIECE]).capitalize()


def document(title: str, main: str, menu: str = "") -> str:
    return f"<!doctype html><title>{title}</title><nav>{menu}</nav><main><h1>{title}</h1>{main}</main>"


_TOPICS = (
    "astronomy telescope galaxy planet comet orbit nebula eclipse asteroid meteor quasar pulsar observatory lunar solar"
    " constellation supernova",
    "cooking recipe oven flour butter simmer roast garlic onion sauce pastry skillet dough broth vinegar yeast spice",
    "football goalkeeper striker penalty referee league stadium tackle midfield offside trophy coach defender kickoff"
    " fixture derby winger",
    "medicine doctor patient surgery vaccine symptom diagnosis clinic infection therapy nurse dose fever antibiotic"
    " hospital artery tumour",
    "music guitar melody chord rhythm orchestra violin piano symphony chorus concert album singer harmony tempo opera"
    " drummer",
    "birds feather nest beak sparrow falcon heron plumage warbler finch owl migration flock songbird raptor gull wren",
    "finance bank loan dividend mortgage equity investor inflation bond credit asset budget currency pension audit"
    " profit broker",
    "gardening compost seedling prune soil tulip hedge mulch greenhouse orchard shrub trowel lawn blossom weed bulb"
    " perennial",
    "railways locomotive carriage platform timetable freight signal tunnel gauge station sleeper viaduct tram diesel"
    " commuter depot junction",
    "law court judge statute verdict jury appeal lawyer contract plaintiff witness tribunal evidence sentence treaty"
    " prosecutor lawsuit",
    "geology granite basalt volcano sediment fossil magma erosion mineral quartz glacier earthquake limestone crust"
    " strata lava canyon",
    "software compiler database algorithm debugger kernel server syntax variable browser cache thread parser runtime"
    " bytecode interface programmer",
)
TOPICS = {words[0]: words for words in map(str.split, _TOPICS)}  # A topic's name is the first of its words.

SMALL = "the of and a to in is that with for as on was by it from are at".split()
COMMON = (
    "people year way day thing world life hand part place week point home water room area story fact month right study"
    " book word side kind head house friend hour line end member city name team minute idea body level door reason"
    " morning moment air change result question number group problem example history good new first last long great"
    " little other old large small early young important public able simple common recent usual careful make take know"
    " think come give look want find tell ask seem feel try leave call keep begin help show hear move live bring write"
).split()
SALES = "cheap best free bonus winner casino pills discount offer click deal prize cash exclusive instant buy".split()
