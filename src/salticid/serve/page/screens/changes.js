// What was added, changed and removed, newest first.

import { here } from "../api.js";
import { difference } from "../difference.js";
import { fill, h } from "../dom.js";
import { address, capital, clock, day, plural } from "../format.js";
import { hidden, timeField } from "../forms.js";
import { badge, card, empty, heading, pageLink, pager, problem, tabs } from "../parts.js";

const KINDS = ["added", "changed", "removed"];

export default async function (visit) {
  const { since, until, kind, offset } = visit.values;
  const range = h(
    "form.actions.low",
    { action: "/changes" },
    hidden({ kind: kind ?? "" }),
    timeField("From", "since", since),
    timeField("To", "until", until),
    h("button", "Show"),
  );
  const kinds = tabs([
    ["All", here({ kind: null }), !kind],
    ...KINDS.map((own) => [capital(own), here({ kind: own }), own === kind]),
  ]);
  const found = await visit.get("changes", { since, until, kind, offset, reverse: true }).catch((error) => error);
  if (found instanceof Error) return [heading("Changes", null, range), problem(found)];

  const days = [...Map.groupBy(found.items, (change) => day(change.at))];
  const line = (change) => row(change, visit);
  const advice =
    since || until || kind
      ? "Try other dates, or another kind."
      : "What a refresh finds to differ is listed here. The overview starts one.";
  return [
    heading("Changes", `${plural(found.total, "change")} after the first crawl`, range),
    kinds,
    days.map(([name, changes]) => card(name, null, changes.map(line))),
    !found.total && card(null, null, empty("No changes", advice)),
    pager(found),
  ];
}

function row({ url, kind, at }, visit) {
  const body = h("div.stack.tight");

  async function ontoggle() {
    if (body.hasChildNodes()) return;
    const open = pageLink(url, "Open the page", kind === "added" ? { as_of: at } : { tab: "history", until: at });
    const opening = ({ title, text }) =>
      h("p.excerpt", { dir: "auto" }, h("b", title), " ", text.slice(0, 300), text.length > 300 && "…");
    const shown =
      kind === "added"
        ? visit.get("page", { url, as_of: at }).then(opening)
        : visit.get("diff", { url, until: at }).then(difference);
    fill(body, await shown.catch(problem), open);
  }

  return h(
    "details.change",
    { ontoggle },
    h("summary", badge(kind), h("bdi", address(url)), h("small.muted", clock(at))),
    body,
  );
}
