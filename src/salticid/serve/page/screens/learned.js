// What the crawl found out: a forum's threads and plan, applications, and traps.

import { to } from "../api.js";
import { h } from "../dom.js";
import { address, capital, day, number, percent } from "../format.js";
import { badge, bar, card, empty, facts, heading, pager, table, tabs } from "../parts.js";

const VERDICTS = {
  trap: "Brings nothing new, so links into it are left",
  "soft-404": "Answers a missing page as if it were there",
  idle: "A parameter that changes nothing, so links are fetched without it",
  render: "Needs a browser",
  plain: "Gains nothing from a browser",
  needed: "A parameter that changes the page, so it is kept",
  real: "Looked like a trap, but has an end",
  machinery: "Views of other pages, or tools of the site, so links into it are left",
  permalink: "Gives a post's page once more, so links to stored posts are left",
  content: "Looked like machinery, but has content",
};
const VIEWS = {
  threads: ["Threads", threads, "A crawl of a forum lists its threads here, to read."],
  plans: ["Plan", plans, "A crawl of a forum, or of pages like a sample, learns which links lead to them."],
  apps: ["Applications", apps, "Exploring a JavaScript application gives a graph of what its clicks reveal."],
  verdicts: ["Traps", verdicts, "No calendar, maze of filters or idle parameter has been met."],
};

export default async function (visit) {
  const { tab, offset } = visit.values;
  const names = Object.keys(VIEWS);
  const lists = await Promise.all(names.map((name) => visit.get(name, { offset: name === tab && offset })));
  const chosen = names.includes(tab) ? tab : (names.find((_, index) => lists[index].total) ?? "verdicts");
  const [[, draw, otherwise], list] = [VIEWS[chosen], lists[names.indexOf(chosen)]];
  // The address keeps the choice, unless that was made from lists that were still incomplete.
  if (chosen !== tab && (list.total || !visit.isBehind))
    history.replaceState(history.state, "", to("/learned", { tab: chosen }));
  return [
    heading("What was learned"),
    tabs(
      names.map((name, index) => [VIEWS[name][0], to("/learned", { tab: name }), name === chosen, lists[index].total]),
    ),
    list.total
      ? draw(list.items)
      : card(null, null, empty(list.is_current === false ? "Nothing yet" : "Nothing in this crawl", otherwise)),
    pager(list),
  ];
}

function threads(items) {
  const row = ({ thread_url, thread_title, board, author, posts, posted_at }) => [
    [
      h("a", { href: to("/thread", { thread_url }) }, h("bdi", thread_title || address(thread_url))),
      h("small", facts(board && h("bdi", board), author && h("bdi", author))),
    ],
    number(posts),
    posted_at && day(posted_at),
  ];
  return card(null, null, table(["Thread", "#Posts", "#Last post"], items.map(row)));
}

function plans(items) {
  const row = ({ on, follow, to: end, at, confidence }) => [
    badge(on),
    [h("code", follow), at && h("small", `at ${at}`)],
    badge(end),
    [bar(confidence), percent(confidence)],
  ];
  const listed = (label, list) => list.length > 0 && [`${label} `, list.map((one) => [h("code", one), " "])];
  return items.map(({ site, entry, steps, like, avoid }) =>
    card(
      site,
      facts(listed("Enter at", entry), listed("Like", like), listed("Avoid", avoid)),
      table(["On", "Follow", "To", "#Fruitful"], steps.map(row)),
      h(
        "p.muted",
        "To change it, edit its file in the folder’s ",
        h("code", "learned/"),
        ". The next run takes that up.",
      ),
    ),
  );
}

function apps(items) {
  const row = ({ app, title, states, transitions }) => [
    [h("a", { href: to("/app", { app }) }, h("bdi", title || address(app))), h("small", address(app))],
    number(states),
    number(transitions),
  ];
  return card(null, null, table(["Application", "#States", "#Events"], items.map(row)));
}

function verdicts(items) {
  const row = ({ pattern, verdict }) => [h("code", pattern), badge(verdict), VERDICTS[verdict] ?? capital(verdict)];
  const cut =
    items.some(({ verdict }) => verdict === "trap") &&
    h("a", { href: to("/urls", { state: "skipped", reason: "trap" }) }, "The links that were cut off");
  return card("Patterns of addresses", cut, table(["Pattern", "Verdict", "Meaning"], items.map(row)));
}
