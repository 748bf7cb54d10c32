"""Why a URL was skipped or failed, or a control left: each reason in words, and what would change it."""

from salticid.spelling import Opt, Phrase


class Reason:
    def __init__(self, meaning: str, remedy: str = "", *parts: Opt | Phrase) -> None:
        """`remedy` has a `{}` for each of the parts that a front spells in its own way."""
        self.meaning, self._remedy, self._parts = meaning, remedy, parts

    @property
    def remedy(self) -> str:
        return self._remedy.format(*self._parts)


PART_OF = "a part of "  # With a URL, the detail of a link that was left since that page has what it leads to.
FETCHED_AS = "fetched as "  # The same, where that URL is the link's own without something idle.
SOFT_404 = "the same as the answer to a made-up URL"  # The error of one in `fetches`.
MORE_LINKS = "are followed, which is the limit for one page"  # How the error of a page with too many ends.

RESUMING = Phrase("the same command", "“Continue the crawl”")
WHY = Phrase("`salticid why`", "“Errors and skips”")
STATUS = Phrase("`salticid status`", "The overview")
AS_A_SEED = Phrase("as a seed", "under “More addresses”")
_AGAIN = "{} tries again"
_SIGN_IN = Opt("login"), Opt("cookies"), Opt("headers"), Opt("auth")
_OWN_SITE, _IGNORE = "on your own site, use {}", Opt("ignore_robots", True)
_NO_LEARN = Opt("learn", False)
_GUIDE, _EVERY_CONTROL = Opt("guide"), Opt("strategy", "click-once")

REASONS = {
    "scope": Reason("outside the scope", "widen it with {}, domain or any", Opt("scope", "host")),
    "depth": Reason("deeper than the limit", "raise {}", Opt("max_depth")),
    "excluded": Reason("matched by a pattern to exclude", "change {}", Opt("exclude")),
    "not-included": Reason("matched by no pattern to include", "add a pattern to {}", Opt("include")),
    "media": Reason("an image, a recording or an archive", "name it with {}, as in '*.zip'", Opt("include")),
    "listings-off": Reason(
        "a sitemap or a feed", "they are read with {} and no {}", Opt("sitemaps", True), Opt("max_depth")
    ),
    "assets-off": Reason("an asset of a page, not asked for", "{} stores them", Opt("assets", True)),
    "write": Reason("a link or request that might change something", "if it only reads, give it {}", AS_A_SEED),
    "logout": Reason("a link that would log out"),
    "url-too-long": Reason("a very long URL", "raise {}", Opt("max_url_length")),
    "robots": Reason("forbidden by robots.txt", _OWN_SITE, _IGNORE),
    "robots-file": Reason("a link to robots.txt, which is read but is no page"),
    "nofollow": Reason("linked only from pages marked nofollow", _OWN_SITE, _IGNORE),
    "private": Reason("a private address, met in a crawl of public ones", "{} permits it", Opt("allow_private", True)),
    "secret": Reason("a request that would give one of your cookies to another site"),
    "parameter": Reason("another address of the same content", "{} fetches them", _NO_LEARN),
    "trap": Reason("part of a pattern that brought nothing new", "{} fetches them", _NO_LEARN),
    "machinery": Reason("a view of another page, or a tool of the site", "{} fetches them", _NO_LEARN),
    "post": Reason("behind a button that leads on by POST", "{} follows it", Opt("allow_writes", True)),
    "button": Reason("asked for by a button that may do more than read on", "name it under `allow` in a {}", _GUIDE),
    "form": Reason("a choice of a form that brought nothing new on other pages", "{} fetches them", _NO_LEARN),
    "form-limit": Reason("the rest of a form with over 100 choices", "give each {}", AS_A_SEED),
    "widget": Reason("a frame from another site with no text", "give it {}", AS_A_SEED),
    "twin": Reason("a Markdown copy of a stored page", "{} fetches them", _NO_LEARN),
    "soft-404": Reason("the site's not-found page, sent as a success", "{} keeps them", _NO_LEARN),
    "off-plan": Reason(
        "not on the way to what was asked for", "add a step to the plan in learned/, or give the URL {}", AS_A_SEED
    ),
    "challenge": Reason("a bot challenge", "ask the site's owner for access"),
    "login": Reason("a login wall", "sign in with {}, {}, {} or {}", *_SIGN_IN),
    "unavailable": Reason("a notice or a login form that stands in for many pages", f"later, {_AGAIN}", RESUMING),
    "credentials": Reason(
        "crawled with credentials that this run lacks",
        "give them again, with its seed{}",
        Phrase("", ", on the command line"),
    ),
    "dns": Reason("the host name was not found", "check its spelling and the network"),
    "connect": Reason("no connection", f"check the address and that the server is up; {_AGAIN}", RESUMING),
    "proxy": Reason("the proxy failed", "check {} and the proxy variables", Opt("proxy")),
    "tls": Reason("no secure connection", "try the http:// address"),
    "certificate": Reason(
        "an untrusted certificate",
        "{}use {}",
        Phrase("name its issuer in SSL_CERT_FILE, or ", ""),
        Opt("verify_tls", False),
    ),
    "timeout": Reason("no whole response in time", "raise {}", Opt("timeout")),
    "disconnect": Reason("the server hung up", _AGAIN, RESUMING),
    "bad-response": Reason("not valid HTTP"),
    "bad-compression": Reason("damaged compression"),
    "bad-sitemap": Reason("neither a sitemap nor a feed"),
    "bad-redirect": Reason("a redirect that leads to no web address"),
    "redirect-loop": Reason("redirects that go round in a circle"),
    "too-many-redirects": Reason("a long chain of redirects", "raise {}", Opt("max_redirects")),
    "too-large": Reason("a very large response", "raise {}", Opt("max_size")),
    "media-too-large": Reason("a very large recording", "raise {}", Opt("max_media_size")),
    "disk": Reason("no room on the disk", f"make room, and {_AGAIN}", RESUMING),
    "damaged": Reason("lost from a damaged WARC file", "{} fetches it again", RESUMING),
    "truncated": Reason("stored only in part", _AGAIN, Phrase("`salticid refresh --all`", "“Refresh all”")),
    "unrendered": Reason(
        "seemed to need a browser, and stored as they came",
        "{} renders them, given a browser and no {}",
        RESUMING,
        Opt("render", "never"),
    ),
    "unexplored": Reason("could not be explored", _AGAIN, RESUMING),
    "without-screenshot": Reason("without a screenshot", _AGAIN, RESUMING),
    "stand-in": Reason("a web page was sent in its place"),
    "unrun": Reason(
        "whose scripts have not been run, and may load more",
        "{} runs them, given a browser and no {}",
        RESUMING,
        Opt("render", "never"),
    ),
    "queued": Reason("not fetched yet", "{} goes on", RESUMING),
    "page-limit": Reason("held back by the limit on pages", "raise {}", Opt("max_pages")),
    "too-large-decompressed": Reason("very large once decompressed", "raise {}", Opt("max_decompressed")),
    "sitemap-too-large": Reason("a very large sitemap", "raise {}", Opt("max_sitemap_size")),
    "too-nested": Reason("HTML nested too deeply", "raise {}", Opt("max_nesting")),
    "too-many-links": Reason("links past the limit for one page", "raise {}", Opt("max_links")),
    "robots-unreachable": Reason(
        "robots.txt could not be read, which forbids everything", f"{_AGAIN}; {_OWN_SITE}", RESUMING, _IGNORE
    ),
    "overloaded": Reason(
        "the server asked us to stay away", f"later, {_AGAIN}; a longer {{}} may help", RESUMING, Opt("delay")
    ),
    "internal": Reason("a fault in Salticid", "please report it"),
    "http-407": Reason(
        "HTTP 407, the proxy wants a password", "give it as in {}", Opt("proxy", "http://user:password@host:3128")
    ),
    "http-403": Reason("HTTP 403, forbidden", "if it needs an account, sign in with {}, {}, {} or {}", *_SIGN_IN),
    "control-limit": Reason("still waiting at the limit", "raise {}", Opt("max_events")),
    "control-unsafe": Reason("might change something", "if one only reads, name it under `click` in a {}", _GUIDE),
    "control-password": Reason("need a password", "give it under `type` in a {}", _GUIDE),
    "control-guide": Reason("ruled out by the guide", "change the {}", _GUIDE),
    "control-option": Reason("far down a long list of options", "name the list under `click` in a {}", _GUIDE),
    "control-shared": Reason("showed nothing new on the site's other pages", "{} tries them", _EVERY_CONTROL),
    "control-alike": Reason(
        "lead to an address already seen, or copy another control", "{} tries them", _EVERY_CONTROL
    ),
    "control-lost": Reason(
        "in a view that did not come back, or that counted as another", "give the way there as `steps` in a {}", _GUIDE
    ),
}


def explain(reason: str) -> Reason:
    if reason in REASONS:
        return REASONS[reason]
    if reason.startswith("http-"):
        is_passing = reason.startswith(("http-5", "http-429"))
        return Reason(f"HTTP {reason.removeprefix('http-')}", _AGAIN if is_passing else "", RESUMING)
    return Reason(reason)  # A user's policy gives reasons in its own words.
