// The form that starts a first crawl, or changes and extends one. Its fields are the options that the server declares.

import { go, send } from "../api.js";
import { h } from "../dom.js";
import { draftOf, keepTyping } from "../drafts.js";
import { field, form, input, submit } from "../forms.js";
import { optionField } from "../optionfields.js";
import { badge, card, heading } from "../parts.js";
import { addresses, seedFields } from "../seedfields.js";

// Each but the first is a switch, and only one of them may be on.
const KINDS = {
  site: "Every page in the scope",
  forum: "Its threads and posts",
  explore: "What clicks reveal",
};
const USUAL = ["max_pages", "topic", "assets", "screenshots"]; // The others are folded away, by group.
const AT_FIRST = { assets: "true" }; // Without them, replay looks broken.

export default async function (visit) {
  const { is_crawl, folder } = visit.run;
  const [{ items }, saved] = await Promise.all([
    visit.get("options"),
    is_crawl ? visit.get("seeds", { offset: visit.values.offset }) : { items: [], total: 0 },
  ]);
  const kinds = items.filter(({ name }) => name in KINDS);
  const savedKind = kinds.find(({ value }) => value === "true")?.name ?? "site";
  const fields = items
    .filter((option) => !option.local && !kinds.includes(option))
    .map((option) => optionField(option, is_crawl ? undefined : AT_FIRST[option.name]));
  const seeds = seedFields(saved);

  /** Only what was changed is sent, so the rest keeps its saved value or its default. */
  async function start({ seeds: more, kind, max_depth }) {
    const corrections = seeds.corrections();
    // A permission that held for all the seeds also holds for a corrected one.
    const isInherited = ({ only_for, value, default: usual }) =>
      corrections.length > 0 && only_for?.length === 0 && value !== usual;
    const sent = fields.filter((one) => one.isChanged() || isInherited(one.option));
    const options = Object.fromEntries(sent.map((one) => [one.option.name, one.value()]));
    if (kind !== savedKind) for (const { name } of kinds) options[name] = name === kind;
    if (options.explore && !max_depth) options.max_depth = 0;
    await send("POST", "crawl", {
      seeds: [...corrections.flatMap(([, others]) => others), ...addresses(more)],
      instead_of: corrections.map(([url]) => url),
      options,
    });
    typing.sent();
    go("/");
  }

  const kind = ({ name, label }) =>
    h(
      "label.choice",
      h("input", { type: "radio", name: "kind", id: name, value: name, checked: name === savedKind }),
      h("b", label),
      h("small", KINDS[name]),
    );
  const isUsual = ({ option }) => USUAL.includes(option.name);
  const groups = Map.groupBy(fields.filter((one) => !isUsual(one)), ({ option }) => option.group);
  const content = form(
    start,
    seeds.element,
    field(
      saved.total ? "More addresses" : "Where to start",
      input("seeds", "", {
        placeholder: "https://example.org/docs/",
        required: !is_crawl,
        "data-first": !saved.total,
        inputmode: "url",
      }),
      "One address, or several with spaces between. Each is a seed of the crawl.",
    ),
    h("fieldset.choices", h("legend", "What it is"), [{ name: "site", label: "A site" }, ...kinds].map(kind)),
    grid(fields.filter(isUsual)),
    h(
      "details",
      summary("More options", [...groups.values()].flat()),
      h("div.groups", [...groups].map(group), local(items.filter((option) => option.local))),
    ),
    h("div.actions", submit(is_crawl ? "Continue the crawl" : "Start the crawl")),
  );
  const typing = keepTyping(content, draftOf(() => `crawl ${folder}`)); // Remedies open it at many addresses.
  const title = is_crawl
    ? heading("Change the crawl", "Correct or add addresses, raise a limit, or lift a skip. What is stored stays.")
    : heading("Start a crawl", `It is kept in the folder ${folder}, and can be paused and resumed.`);
  return h("div.narrow", title, typing.notice, card(null, null, content));
}

/** Switches come last, since they are lower than the other fields. */
function grid(fields) {
  const byKind = Map.groupBy(fields, ({ option }) => option.kind === "switch");
  const part = (ones) => ones && h("div.fields.options", ones.map(({ element }) => element));
  return [part(byKind.get(false)), part(byKind.get(true))];
}

const group = ([title, fields]) => h("details", summary(title, fields), grid(fields));

function summary(title, fields) {
  const set = fields.filter(({ option }) => option.value !== option.default).length;
  return h("summary", title, set > 0 && [" ", badge(`${set} set`, "good")]);
}

function local(options) {
  const why = "This page sets nothing that names a file, a program or a secret, bears on the machine, or lifts a guard";
  const names = options.map(({ label }) => label).join(", ");
  return h("details", h("summary", { id: "local" }, "Only on the command line"), h("p.muted", `${why}: ${names}.`));
}
