// Data out.

import { download, here, to } from "../api.js";
import { h, icon } from "../dom.js";
import { TIME, action, field, input, select } from "../forms.js";
import { card, heading } from "../parts.js";

const FORMATS = {
  jsonl: "JSON Lines",
  csv: "CSV",
  parquet: "Parquet",
  markdown: "Markdown files",
  llms: "llms-full.txt",
  "llms-index": "llms.txt",
  wacz: "WACZ",
  offline: "Offline copy",
  graphml: "GraphML",
  mermaid: "Mermaid",
  html: "HTML",
  jsonld: "JSON-LD",
  turtle: "Turtle",
};
const ROWS = ["jsonl", "csv", "parquet"];
const PROSE = [...ROWS, "markdown", "llms"];
// An empty list of faults or changes is an answer, but an empty file of these is of no use.
const TEXTS = ["pages", "chunks", "posts", "states"];
// Each has its name, what it holds, its formats, and perhaps a count in the status without which it is empty.
const TABLES = [
  [
    "pages",
    "Each page’s main text, Markdown and metadata. WACZ is the whole archive, and the offline copy opens from disk.",
    [...PROSE, "llms-index", "wacz", "offline"],
  ],
  ["chunks", "Passages cut along headings, for a vector store.", ROWS],
  ["posts", "Each forum post once, with its thread, author and time.", PROSE],
  ["states", "What the clicks in an application revealed.", [...PROSE, "graphml", "mermaid", "html"], "resets"],
  ["transitions", "Each event that was fired, with the requests that it caused.", ROWS, "resets"],
  ["links", "Each link, with its text.", [...ROWS, "graphml"]],
  ["broken", "Links, images and #fragments that do not work.", ROWS],
  ["redirects", "Each URL that redirects, and where to.", ROWS],
  ["missing", "The images, styles and other resources that the archive lacks, and why.", ROWS],
  ["changes", "What was added, changed and removed.", ROWS],
  ["fetches", "Each request, in order.", ROWS],
  ["annotations", "What each page is, and the concepts that it is about.", ["jsonl", "jsonld", "turtle"]],
  ["library", "Your collections, as one page.", ["html"]],
];

export default async function (visit) {
  const status = await visit.get("status");
  const onchange = () => history.replaceState(null, "", here({ as_of: time.value }));
  const time = input("as_of", visit.values.as_of, { placeholder: TIME, onchange });
  const use = select("use", "", [["", "Any"], ...["search", "ai-input", "ai-train"].map((name) => [name, name])]);
  const all = h("input", { type: "checkbox", id: "all" });
  const chosen = () => ({ as_of: time.value, use: use.value, all: all.checked });

  function row([table, about, formats]) {
    const outcome = h("div.outcome");
    const nonempty = TEXTS.includes(table);
    const save = (format) => () =>
      download(to("/api/export", { table, format, ...chosen(), bom: format === "csv", nonempty }));
    const buttons = formats.map((format) =>
      action("button", [icon("export"), FORMATS[format]], outcome, save(format), {
        "aria-label": `${table} as ${FORMATS[format]}`,
      }),
    );
    return h("li.offer", h("div", h("b.capital", table), h("small", about), outcome), h("span.actions", buttons));
  }

  const offered = TABLES.filter(([, , , needs]) => !needs || status[needs]);
  return [
    heading("Export", "Each table as a file. CSV opens in Excel.", field("As it was at", time), field("For the use", use)),
    h(
      "div.field",
      h("label.check", all, "Also duplicates and listings"),
      h("small", "Markdown and chunks otherwise leave out the pages that add no text."),
    ),
    card(null, null, h("ul.rows", offered.map(row))),
  ];
}
