// Why an address was or wasn't fetched.

import { h } from "./dom.js";
import { address, capital, moment } from "./format.js";
import { badge, bar, card, pageLink, properties } from "./parts.js";
import { remedy } from "./remedies.js";

export function explanation(why) {
  const signal = ([name, value]) => [capital(name), [bar(value), value.toFixed(2)]];
  const verdict = properties([
    ["State", badge(why.state)],
    ["Explanation", `${capital(why.explanation)}.`],
    ["Found on", why.source && pageLink(why.source)],
    ["To change that", remedy(why.remedy)],
    ["Redirects to", why.redirects_to && pageLink(why.redirects_to)],
    ["Fetched", why.fetched_at && `${moment(why.fetched_at)}, with HTTP ${why.status}`],
    ["Depth", why.depth === 0 && !why.source ? "0: it was given, not found" : why.depth],
    ["Text of the link", why.text],
    ["Priority", why.promise?.priority.toFixed(2)],
    ["Score", why.score?.toFixed(2)],
    ...Object.entries(why.grounds?.signals ?? {}).map(signal),
    ["Telling stems", why.grounds?.words.join(", ")],
  ]);
  const steps = [
    ...why.trail.map((url) => h("li", pageLink(url, null, { tab: "why" }))),
    h("li.chosen", h("b", address(why.url))),
  ];
  return h(
    "div.columns",
    card("What became of it", null, verdict),
    why.trail.length > 0 && card("The way there", null, h("ol.timeline", steps)),
  );
}
