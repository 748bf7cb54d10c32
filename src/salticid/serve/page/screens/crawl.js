// The form that starts a first crawl, or extends one.

import { go, send } from "../api.js";
import { h } from "../dom.js";
import { check, field, form, input, select, submit, words } from "../forms.js";
import { card, heading } from "../parts.js";

const KINDS = [
  ["site", "A site", "Every page in the scope", { forum: false, explore: false }],
  ["forum", "A forum", "Its threads and posts", { forum: true, explore: false }],
  ["app", "An application", "What clicks reveal", { forum: false, explore: true }],
];
const SCOPES = [
  ["", "The usual"],
  ["prefix", "The seed’s folder"],
  ["host", "The host"],
  ["domain", "The domain"],
  ["any", "Anywhere"],
];
const RENDERING = [
  ["", "Where it is needed"],
  ["never", "Never"],
  ["always", "Always"],
];
const GLOBS = ["include", "exclude"];

export default function ({ run }) {
  const saved = run.options;
  const savedKind = saved.forum ? "forum" : saved.explore ? "app" : "site";
  const shown = (name) => [saved[name] ?? []].flat().join(" ");
  const text = (name, label, placeholder, hint) => field(label, input(name, shown(name), { placeholder }), hint);

  /** Only what was changed is sent, so the rest keeps its saved value or its default. */
  async function start({ seeds, kind, assets, screenshots, ...typed }) {
    const options = kind === savedKind ? {} : { ...KINDS.find(([name]) => name === kind)[3] };
    if (kind === "app" && savedKind !== "app") typed.max_depth ||= "0";
    for (const [name, value] of Object.entries({ assets, screenshots }))
      if (Boolean(value) !== Boolean(saved[name])) options[name] = Boolean(value);
    for (const [name, value] of Object.entries(typed))
      if (value !== shown(name)) options[name] = GLOBS.includes(name) ? words(value) : value.trim() || null;
    await send("POST", "crawl", { seeds: words(seeds), options });
    go("/");
  }

  const kind = ([value, title, note]) =>
    h(
      "label.choice",
      h("input", { type: "radio", name: "kind", value, checked: value === savedKind }),
      h("b", title),
      h("small", note),
    );
  const first = {
    placeholder: "https://example.org/docs/",
    required: !run.origins.length,
    "data-first": true,
    inputmode: "url",
  };
  const fields = form(
    start,
    field(
      run.is_crawl ? "More addresses" : "Where to start",
      input("seeds", "", first),
      "One address, or several with spaces between.",
    ),
    h("fieldset.choices", h("legend", "What it is"), KINDS.map(kind)),
    h(
      "div.fields",
      text("max_pages", "Most pages", "No limit"),
      text("topic", "Topic", "Any", "Pages about this come first."),
    ),
    check("assets", "Also store images and styles, so that replay looks right", saved.assets),
    check("screenshots", "Also take a screenshot of each page", saved.screenshots),
    h(
      "details",
      h("summary", "More options"),
      h(
        "div.fields",
        field("Scope", select("scope", saved.scope, SCOPES), "The seed’s folder; for a forum, its host."),
        field("Run scripts in a browser", select("render", saved.render, RENDERING)),
        text("max_depth", "Most links from a seed", "No limit"),
        text("max_time", "Longest run", "No limit", "Such as 10m."),
        text("include", "Only these paths", "/docs/*"),
        text("exclude", "Never these paths", "*/print *.pdf"),
        text("delay", "Seconds between requests", "0.25"),
        text("max_events", "Most clicks in an application", "2000"),
        text("stop_below", "Stop below this harvest", "Never", "Such as 10%."),
      ),
    ),
    h("div.actions", submit(run.is_crawl ? "Continue the crawl" : "Start the crawl")),
  );
  const title = run.is_crawl
    ? heading("Extend the crawl", "Add addresses, or raise a limit. What is stored stays.")
    : heading("Start a crawl", `It is kept in the folder ${run.folder}, and can be paused and resumed.`);
  return h("div.narrow", title, card(null, null, fields));
}
