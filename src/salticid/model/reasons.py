"""Why a URL was skipped or failed: each reason in words, and what would change it."""

from typing import NamedTuple


class Reason(NamedTuple):
    meaning: str
    remedy: str = ""


_AGAIN = "the same command tries again"
_SIGN_IN = "sign in with --cookies, --header or --auth"

REASONS = {
    "scope": Reason("outside the scope", "widen it with --scope host, domain or any"),
    "depth": Reason("deeper than the limit", "raise --max-depth"),
    "excluded": Reason("matched by --exclude", "change --exclude"),
    "not-included": Reason("matched by no --include", "add an --include"),
    "media": Reason("an image, a recording or an archive", "name it with --include, as in '*.zip'"),
    "listings-off": Reason("a sitemap or a feed", "they are read with --sitemaps and no --max-depth"),
    "assets-off": Reason("an asset of a page", "--assets stores them"),
    "write": Reason("a link or request that might change something", "if it only reads, give it as a seed"),
    "logout": Reason("a link that would log out"),
    "url-too-long": Reason("a very long URL", "raise --max-url-length"),
    "robots": Reason("forbidden by robots.txt", "on your own site, use --ignore-robots"),
    "robots-file": Reason("a link to robots.txt, which is read but is no page"),
    "nofollow": Reason("linked only from pages marked nofollow", "on your own site, use --ignore-robots"),
    "private": Reason("a private address, met in a crawl of public ones", "--allow-private permits it"),
    "secret": Reason("a request that would give one of your cookies to another site"),
    "parameter": Reason("another address of the same content", "--no-learn fetches them"),
    "trap": Reason("part of a pattern that brought nothing new", "--no-learn fetches them"),
    "soft-404": Reason("the site's not-found page, sent as a success", "--no-learn keeps them"),
    "off-plan": Reason(
        "not on the way to what was asked for", "add a step to the plan in learned/, or give the URL as a seed"
    ),
    "challenge": Reason("a bot challenge", "ask the site's owner for access"),
    "login": Reason("a login wall", _SIGN_IN),
    "credentials": Reason("crawled with credentials that this run lacks", "give them again, with its seed"),
    "dns": Reason("the host name was not found", "check its spelling and the network"),
    "connect": Reason("no connection", f"check the address and that the server is up; {_AGAIN}"),
    "proxy": Reason("the proxy failed", "check --proxy and the proxy variables"),
    "tls": Reason("no secure connection", "try the http:// address"),
    "certificate": Reason("an untrusted certificate", "name its issuer in SSL_CERT_FILE, or use --no-verify-tls"),
    "timeout": Reason("no whole response in time", "raise --timeout"),
    "disconnect": Reason("the server hung up", _AGAIN),
    "bad-response": Reason("not valid HTTP"),
    "bad-compression": Reason("damaged compression"),
    "bad-sitemap": Reason("neither a sitemap nor a feed"),
    "bad-redirect": Reason("a redirect that leads to no web address"),
    "redirect-loop": Reason("redirects that go round in a circle"),
    "too-many-redirects": Reason("a long chain of redirects", "raise --max-redirects"),
    "too-large": Reason("a very large response", "raise --max-size"),
    "too-large-decompressed": Reason("very large once decompressed", "raise --max-decompressed"),
    "sitemap-too-large": Reason("a very large sitemap", "raise --max-sitemap-size"),
    "too-nested": Reason("HTML nested too deeply", "raise --max-nesting"),
    "too-many-links": Reason("links past the limit for one page", "raise --max-links"),
    "robots-unreachable": Reason(
        "robots.txt could not be read, which forbids everything", f"{_AGAIN}; on your own site, use --ignore-robots"
    ),
    "overloaded": Reason("the server asked us to stay away", f"later, {_AGAIN}; a longer --delay may help"),
    "internal": Reason("a fault in Salticid", "please report it"),
    "http-407": Reason("HTTP 407, the proxy wants a password", "give it as in --proxy http://user:password@host:3128"),
    "http-403": Reason("HTTP 403, forbidden", f"if it needs an account, {_SIGN_IN}"),
}


def explain(reason: str) -> Reason:
    if reason in REASONS:
        return REASONS[reason]
    if reason.startswith("http-"):
        return Reason(
            f"HTTP {reason.removeprefix('http-')}", _AGAIN if reason.startswith(("http-5", "http-429")) else ""
        )
    return Reason(reason)  # A user's policy gives reasons in its own words.
