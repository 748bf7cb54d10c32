// Sentences that match linguistic rules, shown as they are found.

import { send, stream, to } from "../api.js";
import { fill, h } from "../dom.js";
import { keepTyping } from "../drafts.js";
import { address, plural } from "../format.js";
import { action, field, submit, timeField } from "../forms.js";
import { addressOf, passage } from "../found.js";
import { mistake } from "../mistakes.js";
import { card, facts, heading, marked, problem, properties } from "../parts.js";

const MOST_SHOWN = 1000;
const MOST_MISTAKES = 10;
const LONGEST_BOOKMARK = 16_000;
const EXAMPLE = "DRUG: aspirin[/]ibuprofen\nDRUG[&<5]headache*";
const SYNTAX = [
  ["jump*", "Words that start so"],
  ["A[+]B", "B right after A"],
  ["A[+<3]B", "B after A, with under 3 words between"],
  ["A[&]B", "Both, anywhere"],
  ["A[&<5]B", "Both, with under 5 words between"],
  ["A[/]B", "Either"],
  ["A[&]!B", "A, but not B"],
  ["NAME: A", "A name for the rules below"],
];

export default function (visit) {
  const [list, status, outcome] = [h("ol.hits"), h("span.muted", { role: "status" }), h("div.outcome.stack")];
  const tools = h("span.actions");
  let work;
  const stop = h("button", { type: "button", hidden: true, onclick: () => work.abort() }, "Stop");

  async function match({ rules, as_of }) {
    work?.abort();
    const own = (work = new AbortController());
    const asked = { rules, as_of: as_of || null };
    const count = () => plural(list.childElementCount, "sentence");
    const signal = AbortSignal.any([own.signal, visit.signal]);
    let failure, isRefused;
    for (const part of [list, outcome, tools]) fill(part);
    fill(status, "Reading…");
    stop.hidden = false;
    try {
      const { mistakes } = await send("POST", "rules", { rules });
      signal.throwIfAborted();
      fill(outcome, mistakes.slice(0, MOST_MISTAKES).map((one) => mistake(one, box)));
      if (mistakes.length > MOST_MISTAKES) outcome.append(h("p.muted", `${mistakes.length} warnings in all.`));
      isRefused = mistakes.some(({ is_error }) => is_error);
      for await (const rows of isRefused ? [] : stream("match", asked, signal)) {
        list.append(...rows.slice(0, MOST_SHOWN - list.childElementCount).map((row) => sentence(row, as_of)));
        fill(status, `${count()} so far…`);
        if (list.childElementCount === MOST_SHOWN) own.abort();
      }
    } catch (error) {
      failure = error;
    }
    if (own !== work) return;
    const save = action("button", "Download all as JSON Lines", outcome, () => saveAll(asked, visit.signal));
    if (signal.aborted) fill(status, `Stopped after ${count()}.`);
    else fill(status, !failure && !isRefused && `${count()} matched.`);
    if (failure && !signal.aborted) outcome.append(problem(failure));
    fill(tools, list.childElementCount > 0 && save);
    stop.hidden = true;
  }

  function onsubmit({ target }) {
    const typed = Object.fromEntries(new FormData(target));
    const bookmark = to("/rules", typed);
    typing.sent();
    history.replaceState(null, "", bookmark.length < LONGEST_BOOKMARK ? bookmark : "/rules");
    match(typed);
  }

  const onkeydown = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.form.requestSubmit();
  const attributes = { name: "rules", id: "rules", rows: 6, required: true, spellcheck: "false", "data-first": true };
  const box = h("textarea.code", { ...attributes, placeholder: EXAMPLE, onkeydown }, visit.values.rules);
  const form = h(
    "form.card.stack",
    { onsubmit },
    field("Rules", box, "One to a line. Ctrl+Enter runs them."),
    h("div.actions.low", timeField("As it was at", "as_of", visit.values.as_of), submit("Find sentences"), stop),
  );
  const typing = keepTyping(form);
  if (visit.values.rules) match(visit.values);
  const guide = card("The language", null, properties(SYNTAX.map(([form, meaning]) => [h("code", form), meaning])));
  return [
    heading("Rules", "Find sentences by their words, and by how near those stand."),
    h("div.with-side", h("div.stack", typing.notice, form, outcome, h("div.top", status, tools), list), guide),
  ];
}

async function saveAll(asked, signal) {
  const parts = [];
  for await (const rows of stream("match", asked, signal))
    parts.push(rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  const href = URL.createObjectURL(new Blob(parts));
  h("a", { href, download: "matches.jsonl" }).click();
  URL.revokeObjectURL(href);
}

function sentence({ source, url, sentence: text, rule, spans, kind, id }, as_of) {
  const href = addressOf({ kind, url, permalink: source !== url && source, state: id }, as_of, passage(text, spans));
  const where = h("a", { href }, h("bdi", kind === "state" ? `State ${id}` : address(source)));
  return h("li", h("p", { dir: "auto" }, marked(text, spans)), facts(where, h("code", rule)));
}
