// The seeds that a crawl has, to be corrected or removed.

import { send, to } from "./api.js";
import { fill, h } from "./dom.js";
import { capital } from "./format.js";
import { action, input, words } from "./forms.js";
import { badge, pager } from "./parts.js";
import { reveal } from "./remedies.js";

/** A comma or a semicolon may be part of an address, but not at its end, nor before the next one unless in a query. */
export const addresses = (typed) => words(typed.replace(/[,;](?=\s|$)|(?<=^[^?#]*)[,;](?=https?:\/\/)/gi, " "));

/** `corrections()` gives each seed that was edited, with the addresses that take its place. */
export function seedFields(seeds) {
  const outcome = h("div.outcome", { role: "status" });
  const controls = new Map();

  function row({ url, state, reason, explanation }, index) {
    const name = `seed ${url}`; // A draft goes by it, and the index may be another's by then.
    const control = input(`seed-${index}`, url, { name, inputmode: "url", "aria-label": `Address ${index + 1}` });
    controls.set(url, control);

    async function remove() {
      await send("DELETE", to("seeds", { url }));
      controls.delete(url);
      element.remove();
      fill(outcome, h("p.notice", { "data-tone": "plain" }, `Removed ${url}. Any pages that it brought stay.`));
      reveal("seeds");
    }

    const element = h(
      "div.field",
      h("div.inline", control, action("button", "Remove", outcome, remove, { "aria-label": `Remove ${url}` })),
      reason && h("small", badge(state), ` ${capital(explanation)}.`),
    );
    return element;
  }

  const rows = seeds.items.map(row);
  return {
    element: seeds.total > 0 && h("fieldset.stack.tight", h("legend", "Where it starts"), rows, pager(seeds), outcome),
    corrections: () =>
      [...controls]
        .filter(([url, { value }]) => value.trim() !== url)
        .map(([url, { value }]) => [url, addresses(value)]),
  };
}
