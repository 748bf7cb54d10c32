// A page's timeline, and the difference between any two of its versions.

import { to } from "./api.js";
import { difference } from "./difference.js";
import { h } from "./dom.js";
import { moment, plural } from "./format.js";
import { field, hidden, select } from "./forms.js";
import { badge, card, empty, facts } from "./parts.js";

/** `history` has the newest first. */
export async function versions(visit, url, { items, total }) {
  const { since, until } = visit.values;
  const diff = await visit.get("diff", { url, since, until });
  const step = ({ kind, at, status, characters }, index) => {
    const link = (text, values) => h("a", { href: to("/page", { url, ...values }) }, text);
    const earlier = items[index + 1];
    return h(
      [diff.since, diff.until].includes(at) ? "li.chosen" : "li",
      h("div", h("b", moment(at)), " ", badge(kind)),
      facts(
        kind === "removed" ? `HTTP ${status}` : plural(characters, "character"),
        kind !== "removed" && link("Read", { as_of: at }),
        kind !== "removed" && link("Replay", { as_of: at, tab: "replay" }),
        earlier && link("Diff", { tab: "history", since: earlier.at, until: at }),
      ),
    );
  };
  // An application can change with no new version of its page, so the times of the diff may be others.
  const times = [...new Set([...items.map((version) => version.at), diff.since, diff.until])].sort().reverse();

  function onchange({ currentTarget: form }) {
    const [older, newer] = [form.since.value, form.until.value].sort();
    [form.since.value, form.until.value] = [older, newer];
    form.requestSubmit();
  }

  const choices = times.map((at) => [at, moment(at)]);
  const picker = h(
    "form.fields",
    { action: "/page", onchange },
    hidden({ url, tab: "history" }),
    field("From", select("since", diff.since, choices)),
    field("To", select("until", diff.until, choices)),
  );
  return h(
    "div.with-side.first",
    card(
      "Timeline",
      plural(total, "version") + (total > items.length ? `; the latest ${items.length}` : ""),
      h("ol.timeline", items.map(step)),
    ),
    card(
      "Difference",
      null,
      times.length > 1 ? [picker, difference(diff)] : empty("Only one version so far", "A refresh keeps each change."),
    ),
  );
}
