// What the screens of errors and skips, broken links and missing resources share.

import { to } from "./api.js";
import { h } from "./dom.js";
import { capital, number, plural } from "./format.js";
import { badge, crumbs, empty, heading, pageLink, table, tabs } from "./parts.js";
import { remedy } from "./remedies.js";

export const GAPS = { "/urls": "Errors and skips", "/broken": "Broken links", "/missing": "Missing resources" };

export function gapsHeading(note) {
  const tab = ([path, title]) => [title, path, path === location.pathname];
  return [crumbs(["Overview", "/"]), heading(GAPS[location.pathname], note), tabs(Object.entries(GAPS).map(tab))];
}

/** A reason in words, and under it what would change that. */
export const reasonCell = (reason, text = capital(reason.meaning)) => [text, h("small", remedy(reason.remedy))];

export function reasonTable({ items, total }) {
  const row = (one) => [
    reasonCell(one, h("a", { href: to("/urls", { state: one.state, reason: one.reason }) }, capital(one.meaning))),
    badge(one.state),
    number(one.urls),
  ];
  return total ? table(["Reason", "State", "#URLs"], items.map(row)) : empty("No URL failed or was skipped");
}

/** One of the pages that have something, and how many others do. */
export const foundOn = (url, pages, more) =>
  h("small", "on ", pageLink(url, null, more), pages > 1 && ` and ${plural(pages - 1, "other page")}`);

/** For a list that is empty, perhaps only because it is still being made. */
export const none = (list, title) => empty(list.is_current === false ? "Still reading the pages…" : title);
