"""The language of a text: first by its script, then by the commonest words of the languages that share it."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache

SAMPLE_LENGTH = 1000
MIN_HITS = 2  # Common words needed to name a language.
MIN_WORD_SHARE = 0.1  # Fewer common words than this, and the text is in none of our languages, or isn't prose.
PLAIN_HITS = 10  # Common words needed to overrule a declaration, and how many times more than it has.
PLAIN_RATIO = 3
PLAIN_LETTERS = 40
MIN_SCRIPT_SHARE = 0.25  # Text in any script is full of Latin names and code.
MIN_KANA_SHARE = 0.05

# For each script, by the first word of its Unicode names: the likeliest language, then others that are written in it.
SCRIPTS = {
    "CJK": "zh ja ko yue",
    "KANA": "ja",
    "HANGUL": "ko",
    "CYRILLIC": "ru uk bg sr mk be kk ky mn tg tt uz",
    "ARABIC": "ar fa ur ps ku ckb ug sd",
    "DEVANAGARI": "hi mr ne sa",
    "GREEK": "el",
    "HEBREW": "he yi",
    "THAI": "th",
    "BENGALI": "bn as",
    "TAMIL": "ta",
    "TELUGU": "te",
    "KANNADA": "kn",
    "MALAYALAM": "ml",
    "GUJARATI": "gu",
    "GURMUKHI": "pa",
    "SINHALA": "si",
    "GEORGIAN": "ka",
    "ARMENIAN": "hy",
    "ETHIOPIC": "am ti",
    "KHMER": "km",
    "LAO": "lo",
    "MYANMAR": "my",
}
TWO_SCRIPTS = frozenset({"sr", "uz", "ku", "kk"})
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

_NOT_LATIN = frozenset(" ".join(SCRIPTS.values()).split())
_TAG = re.compile(r"\s*([a-z]{2,3})(?:$|[-_,;\s])")
_WORD = re.compile(r"[^\W\d_]+")
_ALIASES = {"iw": "he", "in": "id", "jp": "ja", "cn": "zh", "und": None, "mul": None, "zxx": None}


def language_of(text: str, *declarations: str | None) -> str | None:
    """The first declared language that the text doesn't plainly contradict, or else the one detected."""
    sample = _sample(text)
    script, letters = _script(sample)
    languages = SCRIPTS.get(script, "").split()
    words = _WORD.findall(sample.lower())
    index = _languages_by_word(script)
    hits = Counter(code for word in words if word in index for code in index[word])
    best, most = hits.most_common(1)[0] if hits else (None, 0)
    is_prose = most >= max(MIN_HITS, MIN_WORD_SHARE * len(words))

    for code in filter(None, map(_primary_code, declarations)):
        if code in TWO_SCRIPTS or (code not in COMMON_WORDS and code not in _NOT_LATIN):  # We can't judge these.
            return code
        if languages and code not in languages:
            contradicted = letters >= PLAIN_LETTERS
        else:
            has_words = code in COMMON_WORDS or not languages
            contradicted = has_words and is_prose and most >= max(PLAIN_HITS, PLAIN_RATIO * hits[code])
        if not contradicted:
            return code
    return best if is_prose else next(iter(languages), None)


def _primary_code(declaration: str | None) -> str | None:
    tag = _TAG.match((declaration or "").lower())
    return _ALIASES.get(tag[1], tag[1]) if tag else None


def _sample(text: str) -> str:
    """The middle of a text, which has the least boilerplate."""
    start = max(0, len(text) - SAMPLE_LENGTH) // 2
    return text[start : start + SAMPLE_LENGTH]


def _script(sample: str) -> tuple[str, int]:
    """The script of a text, and the number of its letters there."""
    if sample.isascii():
        return "LATIN", len(sample)
    counts: Counter[str] = Counter()
    for letter, count in Counter(sample).items():
        if letter.isalpha():
            counts[unicodedata.name(letter, "").partition(" ")[0]] += count
    kana = counts.pop("HIRAGANA", 0) + counts.pop("KATAKANA", 0)
    if kana > MIN_KANA_SHARE * counts["CJK"]:
        counts["KANA"] = kana + counts.pop("CJK", 0)
    script = max(SCRIPTS, key=counts.__getitem__)
    if counts[script] <= MIN_SCRIPT_SHARE * counts.total():
        script = "LATIN"
    return script, counts[script]


@cache
def _languages_by_word(script: str) -> dict[str, list[str]]:
    languages = defaultdict(list)
    for code, words in COMMON_WORDS.items():
        written_in_it = code in SCRIPTS[script].split() if script in SCRIPTS else code not in _NOT_LATIN
        if written_in_it:
            for word in words.split():
                languages[word].append(code)
    return dict(languages)
