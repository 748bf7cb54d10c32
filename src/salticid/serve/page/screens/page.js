// One address: what it says, how it looked, how it changed, its links, and why it was or wasn't fetched.

import { here, to } from "../api.js";
import { h } from "../dom.js";
import { address, moment, number, plural, withMoments } from "../format.js";
import { reasonCell } from "../gaps.js";
import { versions } from "../versions.js";
import {
  badge, button, card, empty, facts, heading, liveLink, pageLink, pager, properties, table, tabs,
} from "../parts.js";
import { reading } from "../reading.js";
import { explanation } from "../why.js";

const MOST_MISSING = 200;
const FLAGS = ["noindex", "noarchive", "truncated", "rendered"];

export default async function (visit) {
  const { url, as_of, offset } = visit.values;
  const unlessMissing = (error) => (error.status === 404 ? { missing: error.message } : Promise.reject(error));
  const [page, why] = await Promise.all([
    visit.get("page", { url, as_of }).catch(unlessMissing),
    visit.get("why", { url }),
  ]);
  const needsHistory = page.missing || visit.values.tab === "history";
  const history = needsHistory
    ? await visit.get("history", { url, reverse: true, limit: 1000 }).catch(unlessMissing)
    : {};
  const own = page.url ?? history.items?.[0].url ?? why.url;
  // Each tab that this address has, with its label and what draws it.
  const views = {
    content: !page.missing && ["Content", () => content(page, visit.values)],
    markdown: !page.missing && ["Markdown", () => card(null, null, h("pre.source", withComments(page)))],
    replay: !page.missing && [
      "Replay",
      async () => replay(page, await visit.get("missing", { url: own, as_of, limit: MOST_MISSING })),
    ],
    screenshot: page.screenshot && ["Screenshot", () => screenshot(page)],
    history: !history.missing && ["History", () => versions(visit, own, history)],
    out: !page.missing && [
      "Links out",
      async () => links(await visit.get("links", { source: own, as_of, offset }), "target"),
    ],
    in: ["Links in", async () => links(await visit.get("links", { target: own, offset }), "source")],
    why: ["Why", async () => explanation(own === why.url ? why : await visit.get("why", { url: own }))],
  };
  const chosen = [visit.values.tab, "content", "history", "why"].find(
    (name) => Object.hasOwn(views, name) && views[name],
  );
  const tab = ([name, view]) => view && [view[0], to("/page", { url, as_of, tab: name }), name === chosen];
  return [
    heading(
      page.title || history.items?.find((version) => version.title)?.title || address(own),
      facts(liveLink(own), page.fetched_at && moment(page.fetched_at), history.missing && badge(why.state)),
      button("Add to library", to("/entry", { kind: "pointer", url: own })),
    ),
    own !== why.url && h("p.notice", `${address(why.url)} redirects here.`),
    page.missing && !history.missing && h("p.notice", withMoments(page.missing)),
    page.until &&
      h("p.notice", "This is an earlier version. ", h("a", { href: here({ as_of: null }) }, "Go to the latest")),
    tabs(Object.entries(views).map(tab)),
    await views[chosen][1](),
  ];
}

function withComments({ markdown, comments }) {
  return comments ? `${markdown}\n\n## Comments\n\n${comments}`.trimStart() : markdown;
}

function content(page, values) {
  const about = properties([
    ["Author", page.author],
    ["Date", page.date && moment(page.date)],
    ["Description", page.description],
    ["Language", page.language],
    ["Type", page.content_type],
    ["Status", page.status],
    ["Depth", page.depth],
    ["Characters", number(page.text.length)],
    ["Score", page.score?.toFixed(2)],
    ["Marked", FLAGS.filter((flag) => page[flag]).join(", ")],
    ["Refuses", Object.keys(page.usage ?? {}).filter((use) => page.usage[use] === "no").join(", ")],
    ["Canonical", page.canonical && pageLink(page.canonical)],
    ["Error", page.error],
    ["Digest", h("code", page.digest)],
  ]);
  const json = h("a", { href: to("/api/page", { url: page.url, as_of: values.as_of }) }, "All as JSON");
  return h("div.with-side", reading(page, values), card("Metadata", json, about));
}

function replay(page, missing) {
  const note = h("p.muted", "As it was stored. It runs no scripts, and reaches nothing outside the archive. ");
  note.append(h("a", { href: page.replay, target: "_blank", rel: "noopener" }, "Open by itself"));
  const frame = h("iframe.replay", { sandbox: "allow-downloads", src: page.replay, title: "The page as it was" });
  return [missing.total > 0 && gaps(missing), frame, note];
}

function gaps({ items, total }) {
  const rows = items.map(({ url, kind, explanation: meaning, remedy }) => [
    pageLink(url),
    kind,
    reasonCell({ meaning, remedy }),
  ]);
  const summary = `${plural(total, "resource")} of this page ${total === 1 ? "is" : "are"} missing`;
  const rest = total > items.length && h("p.muted", `These are the first ${number(items.length)}.`);
  return h("details.notice.gaps", h("summary", summary), table(["Address", "Kind", "Why"], rows), rest);
}

function screenshot(page) {
  const image = h("img.screenshot", { src: page.screenshot, alt: "Screenshot of the page" });
  const whole = h("a", { href: page.screenshot, target: "_blank", rel: "noopener" }, "Open at full size");
  return [h("p.muted", "As a browser drew it during the crawl, with its scripts running. ", whole), image];
}

function links(found, end) {
  const rows = found.items.map((link) => [h("bdi", link.text), pageLink(link[end])]);
  const list = found.total
    ? table(["Text of the link", end === "target" ? "Leads to" : "On the page"], rows)
    : empty("No links");
  return [card(null, null, list), pager(found)];
}
