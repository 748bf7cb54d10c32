// The links that do not work, and how many are not known to.

import { h } from "../dom.js";
import { number, plural } from "../format.js";
import { gapsHeading, none, reasonCell } from "../gaps.js";
import { card, pageLink, pager, table } from "../parts.js";

export default async function (visit) {
  const found = await visit.get("broken", { offset: visit.values.offset });
  const row = ({ source, target, text, error }) => [
    [pageLink(target.split("#")[0], target.replace(/^https?:\/\//, "")), text && h("small", h("bdi", text))],
    h("bdi", error),
    h("small", "on ", pageLink(source)),
  ];
  const doubts = found.unchecked.map((doubt) => [reasonCell(doubt), number(doubt.links)]);
  return [
    gapsHeading(`${plural(found.total, "link")} on the stored pages ${found.total === 1 ? "does" : "do"} not work.`),
    card(
      null,
      null,
      found.total ? table(["Leads to", "Fault", "Found"], found.items.map(row)) : none(found, "None was found"),
    ),
    pager(found),
    doubts.length > 0 && card("Not checked", null, table(["Reason", "#Links"], doubts)),
  ];
}
