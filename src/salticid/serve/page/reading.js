// A page's main text and its readers' comments, opened at what a search or a rule found there.

import { here } from "./api.js";
import { h } from "./dom.js";
import { markPassage, openAt } from "./found.js";
import { button, card, empty, pageLink } from "./parts.js";
import { prose, referenceTo, storedImage } from "./prose.js";

const LONGEST = 100_000; // Characters of Markdown that are shown before the rest is asked for.

export function reading(page, values) {
  const kind = ["image", "link"].find((name) => values[name]);
  const isWhole = values.whole || values.find || kind;
  const part = (title, markdown) => {
    const cut = isWhole ? -1 : markdown.indexOf("\n\n", LONGEST);
    const text = prose(cut < 0 ? markdown : markdown.slice(0, cut), { time: page.fetched_at, as_of: values.as_of });
    return card(title, null, text, cut >= 0 && button("Show the rest", here({ whole: true })));
  };
  const parts = h(
    "div.stack",
    page.markdown ? part(null, page.markdown) : card(null, null, empty("No main text was found")),
    page.comments && part("Readers’ comments", page.comments),
  );
  const found = kind ? referenceTo(parts, kind, values[kind]) : markPassage(parts, values);
  if (found) openAt(found);
  if (kind && found) found.classList.add("found");
  else if (kind) parts.prepend(outside(kind, values[kind], page));
  return parts;
}

function outside(kind, url, page) {
  const text = h("p", `The ${kind} `, pageLink(url), " is on this page, outside its main text.");
  return h("div.notice.prose", text, kind === "image" && h("p", storedImage(url, "It is not stored", page.fetched_at)));
}
