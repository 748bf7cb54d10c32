// What several screens are made of.

import { here, to } from "./api.js";
import { h, icon } from "./dom.js";
import { address, number, withMoments } from "./format.js";
import { linked } from "./remedies.js";

export const PAGE_SIZE = 50;

export function heading(title, note, ...actions) {
  return h("div.heading", h("div", h("h1", h("bdi", title)), note && h("p.muted", note)), h("div.actions", actions));
}

export function card(title, aside, ...content) {
  return h("section.card", title && h("div.top", h("h2", title), aside && h("span.muted", aside)), content);
}

export const empty = (title, ...text) => h("div.empty", h("b", title), text.length > 0 && h("p", text));
export const problem = (error) => h("p.notice.problem", { role: "alert" }, linked(withMoments(error.message)));
export const badge = (text, tone = text) => h("span.badge", { "data-tone": tone }, text);
export const button = (text, href) => h("a.button", { href }, text);
export const pageLink = (url, text, more) =>
  h("a", { href: to("/page", { url, ...more }) }, h("bdi", text || address(url)));

/** The one kind of link that leaves for the live web. */
export function liveLink(url, text = address(url)) {
  if (!/^https?:\/\//i.test(url)) return text;
  return h("a.outward", { href: url, target: "_blank", rel: "noopener noreferrer" }, h("bdi", text), icon("link"));
}

/** Facts in a row, with a dot between them. */
export function facts(...items) {
  const known = items.filter(Boolean).map((item) => h("span", item));
  return h("span.facts", known);
}

export function properties(pairs) {
  const known = pairs.filter(([, value]) => value || value === 0);
  const property = ([name, value]) => [h("dt", name), h("dd", { dir: "auto" }, value)];
  return h("dl.properties", known.map(property));
}

/** A name that starts with # is that of a column of numbers. */
export function table(names, rows) {
  const isNumber = names.map((name) => name.startsWith("#"));
  const row = (tag, contents) => {
    const cells = contents.map((content, column) => h(isNumber[column] ? `${tag}.number` : tag, content));
    return h("tr", cells);
  };
  const titles = names.map((name) => name.replace(/^#/, ""));
  const body = rows.map((contents) => row("td", contents));
  const selector = isNumber.includes(true) ? "table" : "table.words";
  return h("div.scrolls", h(selector, h("thead", row("th", titles)), h("tbody", body)));
}

export const bar = (share, tone) => h("span.bar", { "data-tone": tone, style: { "--share": `${100 * share}%` } });

/** Each is a label, an address, whether it is the present one, and perhaps a count. */
export function tabs(items) {
  const tab = ([label, href, isCurrent, count]) =>
    h("a", { href, "aria-current": isCurrent && "page" }, label, count != null && [" ", h("small", number(count))]);
  return h("nav.tabs", { "aria-label": "Views" }, items.filter(Boolean).map(tab));
}

/** Each is a text and an address. */
export function crumbs(...links) {
  const crumb = ([text, href]) => h("a", { href }, h("bdi", text));
  return h("nav.crumbs", { "aria-label": "Path" }, links.map(crumb));
}

export function pager({ items, total, next }, size = PAGE_SIZE) {
  const offset = Number(new URLSearchParams(location.search).get("offset"));
  if (!offset && !next) return null;
  const step = (text, rel, start, isThere) =>
    isThere ? h("a.button", { href: here({ offset: start }), rel }, text) : h("button", { disabled: true }, text);
  const shown = items.length ? `${number(offset + 1)}–${number(offset + items.length)}` : "None";
  return h(
    "nav.pager",
    { "aria-label": "Pages of this list" },
    step("Previous", "prev", Math.max(0, Math.min(offset, total) - size), offset > 0),
    h("span.muted", `${shown} of ${number(total)}`),
    step("Next", "next", offset + size, next),
  );
}

/** The server counts code points, where JavaScript counts halves of some. */
export function marked(text, spans) {
  const letters = [...text];
  let done = 0;
  const pieces = spans.flatMap(([start, end]) => {
    const pair = [letters.slice(done, start).join(""), h("mark", letters.slice(start, end).join(""))];
    done = end;
    return pair;
  });
  return [...pieces, letters.slice(done).join("")];
}
