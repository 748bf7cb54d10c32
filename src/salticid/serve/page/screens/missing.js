// The images, styles and other resources that the archive lacks, most needed first.

import { h } from "../dom.js";
import { plural } from "../format.js";
import { foundOn, gapsHeading, none, reasonCell } from "../gaps.js";
import { card, pageLink, pager, table } from "../parts.js";

export default async function (visit) {
  const found = await visit.get("resources", { offset: visit.values.offset });
  const row = (resource) => [
    [pageLink(resource.url), h("small", resource.kind)],
    reasonCell(resource),
    foundOn(resource.page, resource.pages, { tab: "replay" }),
  ];
  return [
    gapsHeading(`The archive lacks ${plural(found.total, "file")} that its pages load.`),
    card(
      null,
      null,
      found.total ? table(["Address", "Why", "Needed"], found.items.map(row)) : none(found, "None is missing"),
    ),
    pager(found),
  ];
}
