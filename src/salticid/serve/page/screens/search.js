// The hits for a query.

import { here, to } from "../api.js";
import { h } from "../dom.js";
import { addressOf, passage } from "../found.js";
import { address, day, plural } from "../format.js";
import { badge, button, card, empty, facts, heading, marked, pager, problem, table } from "../parts.js";
import { EVER, searchForm } from "../searchform.js";

const HITS = 20;
const SYNTAX = [
  ["How do I reuse a connection?", "Pages with the words of its subject close together"],
  ['"connection pool"', "These words in this order"],
  ["pool OR queue", "Either"],
  ["-word", "What does not have it"],
  ["conn*", "Words that start so"],
  ["title:word  anchor:word  url:word", "Only in the title, the text of links to it, or the address"],
  ["site:example.org/docs", "Only there"],
];

export default async function (visit) {
  const { query, as_of, since, until, kind, posted, noindex, model, offset } = visit.values;
  const asked = { query, as_of, since, until, kind, posted, noindex, model, offset, limit: HITS };
  const found = query ? await visit.get("search", asked).then((hits) => results(hits, visit), problem) : help();
  return [heading("Search"), searchForm(visit.values), found];
}

function help() {
  const rows = SYNTAX.map(([query, finds]) => [h("code", query), finds]);
  return card("Hits with every word come first. A query may also be", null, table(["Query", "Finds"], rows));
}

function results(found, { values: { query, since, until, kind, posted, noindex } }) {
  const hidden = found.hidden > 0 && h("a", { href: here({ noindex: true }) }, `${found.hidden} more marked noindex`);
  const complete = found.partial > 0 && `${found.total - found.partial} with every word`;
  const count = facts(plural(found.total, "hit"), complete, hidden, !found.is_current && "The index is still catching up");
  const trend = to("/trends", { query, since: since !== EVER && since, until, kind, posted, noindex });
  return [
    h("div.top", h("span.muted", { role: "status" }, count), button("Trend", trend)),
    found.total
      ? h("ol.hits", found.items.map(hit))
      : empty("Nothing matches", "Try fewer words, or other dates under Advanced."),
    pager(found, HITS),
  ];
}

/** The time at which to show a hit, unless it is current. An application is shown as far as it was ever explored. */
function timeOf({ kind, fetched_at, until }) {
  return until && (kind === "state" ? new Date(Date.parse(until) - 1).toISOString() : fetched_at);
}

function hit(found) {
  const { url, kind, title, fetched_at, until, source, author, posted_at, clicks } = found;
  const place = passage(found.snippet, found.snippet_marks);
  // A link or an image has no text of its own, so it is shown on a page that has it.
  const href = source
    ? to("/page", { url: source, as_of: found.source_as_of, [kind]: url })
    : addressOf(found, timeOf(found), place);
  const when = posted_at ? day(posted_at) : fetched_at && day(fetched_at) + (until ? ` to ${day(until)}` : "");
  return h(
    "li",
    h(
      "h2",
      h("a", { href }, h("bdi", title ? marked(title, found.title_marks) : address(url))),
      " ",
      kind !== "page" && badge(kind),
      found.partial && [" ", badge("partial match")],
    ),
    facts(
      h("bdi", address(found.anchor)),
      found.section && !title.includes(found.section) && h("bdi", found.section),
      when,
      author && h("bdi", author),
      source && `on ${address(source)}`,
      clicks?.join(" › "),
    ),
    !source && h("p", { dir: "auto" }, marked(found.snippet, found.snippet_marks)),
  );
}
