// The user's own collections, to browse and to put in order.

import { again, go, send, to } from "../api.js";
import { h, icon } from "../dom.js";
import { number, shortened } from "../format.js";
import { action, hidden, input } from "../forms.js";
import { button, card, crumbs, empty, facts, heading, liveLink, pageLink, pager } from "../parts.js";

export const ICONS = { collection: "folder", pointer: "library", report: "pages" };
const LONGEST_NOTE = 400;

export const entries = (count) => `${number(count)} ${count === 1 ? "entry" : "entries"}`;

export const pathName = (titles) => h("bdi", titles.join(" › ") || "Library");

export const pathTo = (collections) =>
  crumbs(["Library", "/library"], ...collections.map(({ id, title }) => [title, to("/library", { collection: id })]));

/** A picture on the web is only linked to, since this page loads nothing from elsewhere. */
export const picture = ({ image, title }) =>
  image && (image.startsWith("data:") ? h("img.picture", { src: image, alt: title }) : liveLink(image, "Picture"));

export function note({ report }) {
  const whole = report && h("p.report", { dir: "auto" }, report);
  return report?.length > LONGEST_NOTE
    ? h("details.more", h("summary", shortened(report, LONGEST_NOTE / 2)), whole)
    : whole;
}

/** A button that puts a removed entry back, and shows it there. */
export function restorer(label, { id, title }, outcome, more) {
  const work = async () => go(to("/library", { collection: (await send("POST", `library/${id}/restore`)).parent }));
  return action("button", label, outcome, work, { "aria-label": `${label}: ${title}`, ...more });
}

export default async function (visit) {
  const { collection, query, offset, removed } = visit.values;
  const [found, trash] = await Promise.all([
    visit.get("library", { collection, query, offset }),
    visit.get("trash", { limit: 1 }),
  ]);
  const [own, outcome] = [found.path.at(-1), h("div.outcome")];

  function row(entry, index) {
    const { id, kind, title, url, author, size, parent, path } = entry;
    const position = Number(offset ?? 0) + index + 1;
    const move = (way, step) => {
      const work = () =>
        send("POST", `library/${id}/move`, { into: own?.id ?? "/", position: position + step }).then(again);
      const disabled = position + step < 1 || position + step > found.total;
      return action("button.quiet", icon(way), outcome, work, { "aria-label": `Move ${title} ${way}`, disabled });
    };
    const inner = h("a", { href: to("/library", { collection: id }) }, h("bdi", title));
    const name = { collection: inner, pointer: url && pageLink(url, title), report: h("bdi", title) }[kind];
    const about = facts(
      query && ["in ", h("a", { href: to("/library", { collection: parent }) }, pathName(path))],
      kind === "collection" && entries(size),
      url && liveLink(url),
      author && `by ${author}`,
    );
    const edit = h("a.button.quiet", { href: to("/entry", { id }), "aria-label": `Edit ${title}` }, "Edit");
    return h(
      "li",
      icon(ICONS[kind]),
      h("div", h("b", name), h("small", about), note(entry), picture(entry)),
      h("span.tools", !query && [move("up", -1), move("down", 1)], edit),
    );
  }

  const add = (kind) => button(`Add a ${kind}`, to("/entry", { kind, into: collection }));
  const propose = action("button", "Make one from the site’s folders", outcome, () =>
    send("POST", "library/propose", { into: own?.id }).then(again),
  );
  const purpose = "A library is your own catalogue: collections of pointers to pages, and reports.";
  const nothing = query ? empty("Nothing matches") : empty("Nothing here yet", purpose, h("br"), propose);
  const box = input("query", query, {
    type: "search",
    placeholder: "Search the library",
    "aria-label": "Search the library",
  });
  const gone = trash.items.find(({ id }) => id === Number(removed));
  const undo = gone && restorer("Undo", gone, outcome, { "data-first": true });
  return [
    own && pathTo(found.path.slice(0, -1)),
    heading(own?.title ?? "Library", own?.author && `by ${own.author}`, Object.keys(ICONS).map(add)),
    own && [note(own), picture(own)],
    h("form.inline", { action: "/library" }, hidden({ collection: collection ?? "" }), box, h("button", "Search")),
    gone && h("p.notice.actions", { role: "status" }, h("span", "“", h("bdi", gone.title), "” is in the trash."), undo),
    outcome,
    card(null, null, found.total ? h("ul.rows", found.items.map(row)) : nothing),
    pager(found),
    trash.total > 0 && h("p", h("a", { href: "/trash" }, `Trash (${number(trash.total)})`)),
  ];
}
