"""The language of a text: what its page declares, checked against Google's detector CLD3."""

import re
from functools import cache

from gcld3 import NNetLanguageIdentifier

SAMPLE_LENGTH = 1000
# The detector names a language for anything, even "xyzzy", so it needs this many bytes of letters to be believed,
MIN_BYTES = 24
MIN_BYTES_TO_OVERRULE = 60  # and this many, with this probability, to overrule a declaration.
MIN_PROBABILITY_TO_OVERRULE = 0.99
MIN_COMMON_SHARE = 0.15  # Of a text's words, for the common words of a declared language to confirm it.
MIN_ENGLISH_SHARE = 0.25  # The same for English that is not declared.
MIN_NON_LATIN_SHARE = 0.25  # Text in any script is full of Latin names and code.

COMMON_WORDS = {
    "en": "the of and to in is that for it with as was on are be this by have from you not or a an at which can",
    "de": "der die und in den von zu das mit sich des auf für ist im dem nicht ein eine als auch es an werden wird sie",
    "fr": "de la le et les des en un du une que est pour qui dans par plus pas au sur ne se ce il sont avec vous à",
    "es": "de la que el en y a los del se las por un para con no una su al es lo como más pero sus este está",
    "pt": "de a o que e do da em um para é com não uma os no se na por mais as dos como mas ao foi você são",
    "it": "di e il la che in a per un è del non una le con i si da della sono al più dei come anche nel gli",
    "ca": "de la i el que a en les els del un per una amb és al no es més com dels però aquest també són",
    "ro": "de și în a la cu o care pe din este un nu să se mai pentru că au sunt fost al dar sau",
    "nl": "de van het een en in is dat op te voor met zijn die niet aan er ook als bij maar om je wordt naar",
    "sv": "och i att det som en på är av för med till den har de inte om ett jag var från kan också",
    "da": "og i at det er en til på af for med den der har de ikke som et jeg fra kan blev også efter meget",
    "no": "og i å det er en til på av for med den som har de ikke at et jeg fra kan ble også etter mye",
    "fi": "ja on ei että se oli hän mutta ovat kun myös tai niin joka sen kuin ole voi tämä jos vain mukaan",
    "et": "ja on ei et kui ka see oli aga oma mis ta või ning siis seda kes nii veel mida",
    "pl": "i w na z się nie do to że jest o a jak po od ale za przez dla są tak czy oraz który",
    "cs": "a se v na je že s z o do to i k pro ve jako ale by jsou za od po nebo který také při",
    "sk": "a sa v na je že s z o do to aj k pre vo ako ale by sú za od po alebo ktorý tiež pri",
    "sl": "in je v na se za da so z s ki pa tudi ne bi po iz kot ali od lahko bo",
    "hr": "i je u se na da za su s od a o iz ne što koji kao će ili ali to biti nije",
    "hu": "a az és hogy nem is egy van meg de ez csak volt már mint vagy még el kell ha",
    "lt": "ir kad yra į su iš o tai kaip bet buvo ar apie nuo jis savo taip dėl",
    "lv": "un ir ar par no ka uz kas arī bet lai vai kā to tas nav bija pēc",
    "tr": "ve bir bu da de için ile çok olarak daha en gibi olan ama kadar sonra ne her var değil",
    "id": "yang dan di dengan untuk dari ini itu dalam tidak pada akan ke adalah juga ada oleh bisa atau",
    "vi": "và của là có các được trong không cho một những với người này để đã khi đến",
    "ru": "и в не на что с по как это он к но из у за от для о так его был или также только",
    "uk": "і в не на що з та як це він до але із у за від для про так його був або також й",
    "bg": "и в не на че с по как това той към но от за да се е са ще като или също",
    "sr": "и у не на да са по као ово он али из за од се је су ће који или што",
    "ar": "في من على أن إلى عن التي الذي مع هذا هذه كان ما لا بعد",
    "fa": "و در به از که این را با است برای آن یک می شود هم",
    "ur": "کے میں کی ہے اور سے کا کو نے پر ہیں یہ کہ بھی",
}

# Other declarations always stand, since the detector takes a rare language for its larger neighbour.
_CAN_BE_OVERRULED = {*COMMON_WORDS, *"zh ja ko el th".split()} - {"hr", "sr", "id"}
_TAG = re.compile(r"\s*([a-z]{2,3})(?:$|[-_,;\s])")
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile(r"[a-z\xdf-\u024f\u1e00-\u1eff]+")
_ALIASES = {"iw": "he", "in": "id", "jp": "ja", "cn": "zh", "und": None, "mul": None, "zxx": None}
_DETECTOR = NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=SAMPLE_LENGTH)


def language_of(text: str, *declarations: str | None) -> str | None:
    """The first declared language that the text doesn't plainly contradict, or else the one detected."""
    start = max(0, len(text) - SAMPLE_LENGTH) // 2  # The middle has the least boilerplate.
    sample = text[start : start + SAMPLE_LENGTH].lower()
    for code in filter(None, map(_primary_code, declarations)):
        if code not in _CAN_BE_OVERRULED or _has_common_words(sample, code, MIN_COMMON_SHARE):
            return code
        if _detect(sample, MIN_BYTES_TO_OVERRULE, MIN_PROBABILITY_TO_OVERRULE) in (code, None):
            return code
    # The detector is slower, and weak on short or technical English.
    return "en" if _has_common_words(sample, "en", MIN_ENGLISH_SHARE) else _detect(sample, MIN_BYTES)


def _primary_code(tag: str | None) -> str | None:
    match = _TAG.match((tag or "").lower())
    return _ALIASES.get(match[1], match[1]) if match else None


def _has_common_words(sample: str, code: str, share: float) -> bool:
    words = _WORD.findall(sample)
    found = list(filter(_common_words(code).__contains__, words))
    return len(set(found)) > 1 and len(found) > share * len(words)


@cache
def _common_words(code: str) -> frozenset[str]:
    return frozenset(COMMON_WORDS.get(code, "").split())


def _detect(sample: str, min_bytes: int, min_probability: float = 0.0) -> str | None:
    letters = "".join(_WORD.findall(sample))
    if len(letters.encode()) < min_bytes:
        return None
    if not letters.isascii() and len(_LATIN.sub("", letters)) > MIN_NON_LATIN_SHARE * len(letters):
        sample = _LATIN.sub(" ", sample)
    found = _DETECTOR.FindLanguage(sample.encode(errors="replace"))
    # Answers such as `ja-Latn` mostly come from code and lists of names.
    is_sure = found.is_reliable and found.probability >= min_probability and "-" not in found.language
    return _primary_code(found.language) if is_sure else None
