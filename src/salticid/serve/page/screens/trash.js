// What was removed from the library, to restore or to delete for good.

import { again, send } from "../api.js";
import { h, icon } from "../dom.js";
import { moment } from "../format.js";
import { action } from "../forms.js";
import { card, empty, facts, heading, liveLink, pager } from "../parts.js";
import { ICONS, entries, note, pathName, pathTo, restorer } from "./library.js";

export default async function (visit) {
  const [found, outcome] = [await visit.get("trash", { offset: visit.values.offset }), h("div.outcome")];

  function row(entry) {
    const { kind, title, url, path, size, removed_at } = entry;
    const about = facts(
      ["from ", pathName(path)],
      size > 1 && `with ${entries(size - 1)}`,
      url && liveLink(url),
      moment(removed_at),
    );
    const text = h("div", h("b", h("bdi", title)), h("small", about), note(entry));
    return h("li", icon(ICONS[kind]), text, restorer("Restore", entry, outcome));
  }

  async function deleteAll() {
    if (confirm("Delete all that is in the trash? This cannot be undone.")) await send("DELETE", "trash").then(again);
  }

  return [
    pathTo([]),
    heading(
      "Trash",
      "What you remove stays here until you empty it.",
      found.total > 0 && action("button.danger", "Empty the trash", outcome, deleteAll),
    ),
    outcome,
    card(null, null, found.total ? h("ul.rows", found.items.map(row)) : empty("The trash is empty")),
    pager(found),
  ];
}
