// The URLs that failed or were skipped, reason by reason.

import { h } from "../dom.js";
import { capital, number, plural } from "../format.js";
import { gapsHeading, reasonCell, reasonTable } from "../gaps.js";
import { badge, card, crumbs, empty, heading, pageLink, pager, table } from "../parts.js";
import { remedy } from "../remedies.js";

export default async function (visit) {
  const { state, reason, offset } = visit.values;
  if (!reason) return allReasons(...(await Promise.all([visit.get("reasons", { offset }), visit.get("shortfalls")])));
  const [reasons, urls] = await Promise.all([
    visit.get("reasons", { limit: 1000 }),
    visit.get("urls", { state, reason, offset }),
  ]);
  const { meaning, remedy: advice } = reasons.items.find((one) => one.state === state && one.reason === reason) ?? {};
  const row = ({ url, detail, source }) => [
    [pageLink(url), detail && h("small", detail)],
    source && h("small", "on ", pageLink(source)),
  ];
  return [
    crumbs(["Overview", "/"], ["Errors and skips", "/urls"]),
    heading(capital(meaning ?? reason), [
      badge(state),
      `${plural(urls.total, "URL")}. `,
      remedy(advice),
    ]),
    card(
      null,
      null,
      urls.total ? table(["Address", "Found"], urls.items.map(row)) : empty("No URL has this reason now"),
    ),
    pager(urls),
  ];
}

function allReasons(reasons, shortfalls) {
  function others(of, title, column) {
    const rows = shortfalls.items.filter((one) => one.of === of).map((one) => [reasonCell(one), number(one.count)]);
    return rows.length > 0 && card(title, null, table(["Reason", column], rows));
  }

  return [
    gapsHeading("What was left out, why, and what would change that."),
    others("hosts", "Hosts whose URLs are still waiting", "#Hosts"),
    card(null, null, reasonTable(reasons)),
    pager(reasons),
    others("pages", "Stored, but not in full", "#Pages"),
    others("controls", "Controls that were not tried", "#Controls"),
  ];
}
