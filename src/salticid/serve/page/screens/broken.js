// The links that do not work, and how many could not be checked.

import { h } from "../dom.js";
import { address, number, plural } from "../format.js";
import { foundOn, gapsHeading, none, reasonCell } from "../gaps.js";
import { card, pageLink, pager, table } from "../parts.js";

export default async function (visit) {
  const found = await visit.get("broken", { offset: visit.values.offset });
  const row = ({ source, target, is_address, text, error, pages }) => [
    [
      is_address ? pageLink(target.split("#")[0], address(target)) : h("bdi", target),
      text && text !== target && h("small", h("bdi", text)),
    ],
    h("bdi", error),
    foundOn(source, pages),
  ];
  const doubts = found.unchecked.map((doubt) => [reasonCell(doubt), number(doubt.links)]);
  return [
    gapsHeading(`The pages link to ${plural(found.total, "dead end")}. The export has each link.`),
    card(
      null,
      null,
      found.total ? table(["Leads to", "Fault", "Found"], found.items.map(row)) : none(found, "None was found"),
    ),
    pager(found),
    doubts.length > 0 && card("Not checked", null, table(["Reason", "#Links"], doubts)),
  ];
}
