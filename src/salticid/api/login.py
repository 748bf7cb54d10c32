"""Decides whether `--auth` is for a login form or for Basic authentication. It is never used for both."""

from salticid.errors import UsageError
from salticid.feature import Launch
from salticid.inputs.access import with_basic
from salticid.model.access import LOGIN, Access
from salticid.spelling import Opt
from salticid.web import urls


def access_for(start: Launch) -> Access:
    given = {"login": start.options["login"]} if "login" in start.options else {}  # The features check theirs later.
    login, account = start.manifest.settings.updated(given).login, start.access.account
    seeds = {urls.origin(seed.url) for seed in start.seeds}
    earlier = [grant.origins for grant in start.manifest.grants if grant.name == LOGIN]
    if login and "login" in start.options:
        if not account or not account[1]:
            raise UsageError(f"{Opt('login')} needs a user name and a password, in {Opt('auth')} or SALTICID_AUTH.")
        sites = {urls.site(origin + "/") for origin in seeds or start.manifest.origins}
        if len(sites) > 1 and urls.site(login) not in sites:
            raise UsageError(
                f"It is not clear which seed {Opt('login')} is for. Crawl that one in a command of its own."
            )
        return start.access
    # A saved form gets no password that comes with another site's seeds.
    if login and len(earlier) == 1 and (not seeds or not seeds.isdisjoint(earlier[0])):
        return start.access
    if account and login and any(not seeds or not seeds.isdisjoint(origins) for origins in earlier):
        raise UsageError(f"{start.root} has signed in to several sites. Give the seed and its {Opt('login')} too.")
    return with_basic(start.access)
