// The simple and the advanced form of a search: now, at one moment, in a range of dates, in one year, or at all dates.

import { go, to } from "./api.js";
import { fill, h } from "./dom.js";
import { TIME, check, field, input, select, submit, words } from "./forms.js";
import { badge, problem } from "./parts.js";

export const EVER = "1900";
export const KINDS = [
  ["", "Everything"],
  ["page", "Pages"],
  ["post", "Posts"],
  ["state", "States"],
  ["link", "Links not fetched"],
  ["image", "Images"],
];
const YEAR = /^\d{4}$/;
const RANKINGS = [
  ["", "The server’s setting"],
  ["default", "Words and meaning"],
  ["none", "Words alone"],
];
const each = (operator) => (text) => operator + words(text).join(` ${operator}`);
// The fields of the advanced form, and how each is said in a query.
const TERMS = [
  ["phrase", "This exact phrase", (text) => `"${text.replaceAll('"', " ").trim()}"`],
  ["any", "Any of these words", (text) => words(text).join(" OR ")],
  ["none", "None of these words", each("-")],
  ["title", "In the title", each("title:")],
  ["site", "On this site", (text) => `site:${words(text)[0]}`],
];

/** Each way to say when: its label, its own fields, the parameters that they make, and what to say if none. */
function times({ as_of, since, until }) {
  const time = (name, value, label) => input(name, value, { placeholder: TIME, "aria-label": label });
  const isYear = YEAR.test(since) && since === until;
  const fits = { moment: as_of, year: isYear, ever: since === EVER && !until, range: since || until, now: true };
  const chosen = Object.keys(fits).find((way) => fits[way]);
  const range = chosen === "range" ? { since, until } : {};
  const year = input("year", isYear ? since : "", {
    placeholder: "Four digits",
    "aria-label": "Year",
    inputmode: "numeric",
  });
  const ways = {
    now: ["The site as it is now", [], () => ({})],
    ever: ["All dates", [], () => ({ since: EVER })],
    year: [
      "Only the year",
      [year],
      (typed) => (YEAR.test(typed.year.trim()) ? { since: typed.year.trim(), until: typed.year.trim() } : {}),
      "Say which year, in four digits.",
    ],
    range: [
      "From",
      [time("since", range.since, "From"), "to", time("until", range.until, "To")],
      ({ since, until }) => ({ since, until }),
      "Say from when, or to when.",
    ],
    moment: ["As it was at", [time("as_of", as_of, "As of")], ({ as_of }) => ({ as_of }), "Say at what time."],
  };
  return { chosen, ways };
}

export function searchForm(values) {
  const { chosen, ways } = times(values);
  const outcome = h("div.outcome");

  function onsubmit({ target }) {
    const typed = Object.fromEntries(new FormData(target));
    const terms = TERMS.map(([name, , say]) => typed[name].trim() && say(typed[name]));
    const { kind, posted, noindex, model } = typed;
    const query = [typed.query.trim(), ...terms].filter(Boolean).join(" ");
    const [, [first], parameters, lack] = ways[typed.when];
    const when = parameters(typed);
    // With no time at all, the present would be searched.
    if (!first || Object.values(when).some((time) => time.trim()))
      return go(to("/search", { query, ...when, kind, posted, noindex, model }));
    target.querySelector("details").open = true;
    fill(outcome, problem(new Error(lack)));
    first.focus();
  }

  const way = ([value, [label, fields]]) => {
    const radio = h("input", { type: "radio", name: "when", value, checked: value === chosen });
    return h("div.when", { oninput: () => (radio.checked = true) }, h("label.check", radio, label), fields);
  };
  const advanced = h(
    "div.columns",
    h(
      "div.fields",
      TERMS.map(([name, label]) => field(label, input(name, ""))),
      field("Kind", select("kind", values.kind, KINDS)),
      field("Rank by", select("model", values.model, RANKINGS)),
    ),
    h(
      "fieldset.stack.tight",
      h("legend", "When"),
      Object.entries(ways).map(way),
      outcome,
      check("posted", "Posts, by when they were written", values.posted),
      check("noindex", "Also pages marked noindex", values.noindex),
    ),
  );
  const box = input("query", values.query, {
    type: "search",
    "aria-label": "Query",
    placeholder: "Words, or a question",
    "data-first": !values.query,
  });
  return h(
    "form.card.stack",
    { onsubmit },
    h("div.inline.large", box, submit("Search")),
    h("details", summary(values, chosen), advanced),
  );
}

/** It says what is in force while the form is folded away. */
function summary({ as_of, since, until, kind, posted, noindex, model }, chosen) {
  const when = {
    ever: "all dates",
    year: `only ${since}`,
    range: `${since ?? "the start"} to ${until ?? "now"}`,
    moment: `as it was at ${as_of}`,
  };
  const inForce = [
    when[chosen],
    kind && `only ${kind}s`,
    posted && "posts, by when they were written",
    noindex && "also noindex",
    model && (model === "none" ? "words alone" : "words and meaning"),
  ];
  const badges = inForce.filter(Boolean).map((text) => [badge(text, "good"), " "]);
  return h("summary", "Advanced ", badges);
}
