// Messages from the server. It puts the label of a field in “quotation marks”, and here that becomes a link to it.

import { get, to } from "./api.js";
import { h } from "./dom.js";
import { capital } from "./format.js";

const { items } = await get("options").catch(() => ({ items: [] })); // Messages are readable without their links.
const LOCAL = new Set(items.filter((option) => option.local).map((option) => option.label));
// The screen of each label, and perhaps the id of its field there.
const PLACES = new Map([
  ...items.map(({ label, name, local }) => [label, ["/crawl", local ? "local" : name]]),
  ["More addresses", ["/crawl", "seeds"]],
  ["Continue the crawl", ["/crawl", "submit"]],
  ["Also duplicates and listings", ["/export", "all"]],
  ["Refresh all", ["/", "refresh-all"]],
  ["Errors and skips", ["/urls"]],
  ["Missing resources", ["/missing"]],
]);

/** Unfold a field, show it and give it the focus. */
export function reveal(id) {
  const control = document.getElementById(id);
  if (!control) return;
  for (const folded of document.querySelectorAll("details")) folded.open ||= folded.contains(control);
  document.querySelector(".sought")?.classList.remove("sought");
  (control.closest(".field") ?? control).classList.add("sought");
  control.focus({ preventScroll: true });
  control.scrollIntoView({ block: "center" });
}

function link(label) {
  const [path, field] = PLACES.get(label);

  function onclick(event) {
    const shown = document.querySelector("main").dataset.screen; // A new folder has the form at every address.
    if (!field || shown !== (path.slice(1) || "overview")) return;
    event.preventDefault(); // What has been typed stays.
    reveal(field);
  }

  return h("a.remedy", { href: to(path, { field }), onclick }, `“${label}”`);
}

export const linked = (message) =>
  message.split(/“([^“”]*)”/).map((part, index) => (index % 2 ? (PLACES.has(part) ? link(part) : `“${part}”`) : part));

/** A remedy, as a sentence. */
export function remedy(text) {
  if (!text) return null;
  const labels = [...text.matchAll(/“([^“”]*)”/g)].map(([, label]) => label);
  const isLocal = labels.length > 0 && labels.every((label) => LOCAL.has(label));
  return linked(`${capital(text)}${isLocal ? ", on the command line" : ""}.`);
}
