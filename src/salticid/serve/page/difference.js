// How two versions of a page differ: in their words, and in their pictures.

import { h } from "./dom.js";
import { address } from "./format.js";
import { badge, empty } from "./parts.js";
import { storedImage } from "./prose.js";

export function difference({ passages, images, since, until }) {
  const piece = ({ kind, text }) => h({ same: "span", removed: "del", added: "ins" }[kind], text);
  const paragraph = (passage) => h("p", { dir: "auto" }, passage.map(piece));

  function picture({ kind, url, text }) {
    const times = { removed: [since], added: [until], changed: [since, until] }[kind];
    const shown = times.map((time) => storedImage(url, text || "Picture", time));
    const caption = h("figcaption", badge(`Picture ${kind}`, kind), " ", h("bdi", address(url)));
    return h("figure", caption, h("div.actions", shown[0], shown[1] && ["→", shown[1]]));
  }

  if (!passages.length && !images.length) return empty("No difference in the text or the pictures");
  return h("div.diff", passages.map(paragraph), images.map(picture));
}
