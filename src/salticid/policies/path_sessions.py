"""Session ids that are a segment of the path, as in `/s/9f86d081884c7d65/news`.

The segment cannot be dropped, so once it has proved idle, every link is fetched with the same one.
"""

from salticid.model.page import Page
from salticid.model.policy import Decision, Park
from salticid.model.reasons import FETCHED_AS
from salticid.model.visit import Referral, Visit
from salticid.policies.fingerprints import PATH_TOKEN, RecentSnapshots, Snapshot
from salticid.policies.learner import Learner, is_sample
from salticid.policies.site_noise import SiteNoise
from salticid.web import urls

_SESSION_PROOF = 3


class PathSessions(Learner):
    state_name = "PathSessions"
    reason = "parameter"

    def __init__(self, noise: SiteNoise) -> None:
        super().__init__()
        self._noise, self._earlier = noise, RecentSnapshots()

    def judge(self, visit: Visit) -> Decision:
        beliefs, url = self.beliefs(urls.site(visit.url)), visit.url
        if not beliefs or visit.hops or not (token := PATH_TOKEN.search(url)):
            return None
        belief = beliefs.get(url[: token.start()], {})
        if belief.get("verdict") != "idle" or belief.get("value", token[0]) == token[0]:
            return None
        if visit.referral is Referral.LINK and is_sample(url, 2 * belief.get("checks", 0)):
            return None
        usual = url.replace(token[0], belief["value"], 1)
        return Park(self.reason, FETCHED_AS + usual, instead=usual)

    def second_look(self, page: Page) -> str | None:
        twin = None if page.second_looks else self._earlier.get(PATH_TOKEN.sub("", page.url, 1))
        differs = twin and twin.title == page.title and not Snapshot.of(page).is_same(twin, self._noise.of(page))
        return page.url if differs else None

    def see(self, page: Page) -> None:
        if not (token := PATH_TOKEN.search(page.url)):
            return
        site, start = urls.site(page.url), page.url[: token.start()]
        if self.beliefs(site).get(start, {}).get("verdict") == "needed" or not page.text_length:
            return
        snapshot, key = Snapshot.of(page), page.url.replace(token[0], "", 1)
        earlier = self._earlier.get(key)
        self._earlier.put(key, snapshot)
        if earlier is None:
            return
        belief = self.update(site, start)
        if not snapshot.is_same(earlier, self._noise.of(page)):
            belief["verdict"] = "needed"
            self.relent(site)
        elif belief["verdict"]:
            belief["checks"] = belief.get("checks", 0) + 1
        else:
            belief["pages"] = belief.get("pages", 0) + 1
            if belief["pages"] >= _SESSION_PROOF:
                belief.update(verdict="idle", value=token[0])
