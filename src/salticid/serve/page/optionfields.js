// A field for each option of a crawl, made from its declaration.

import { h } from "./dom.js";
import { address } from "./format.js";
import { select } from "./forms.js";

/** Each takes the option and the text to start from. */
const CONTROLS = {
  switch({ only_for }, start) {
    const indeterminate = only_for?.length > 0;
    const box = h("input", { type: "checkbox", checked: start === "true" && !indeterminate });
    return Object.assign(box, { indeterminate });
  },
  choice: ({ name, choices }, start) => select(name, start, choices.map((choice) => [choice, choice])),
  list: (_, start) => h("textarea", { rows: 2, spellcheck: "false" }, start),
  text: ({ default: usual }, start) =>
    h("input", { value: start === usual ? "" : start, placeholder: usual || "None", autocomplete: "off" }),
};

function hint({ help, kind, only_for }) {
  return [
    help,
    kind === "list" && " One to a line.",
    only_for && " It applies to the addresses that you add now, or to all if you add none.",
    only_for?.length > 0 && ` So far it applies only to ${only_for.map(address).join(", ")}.`,
  ];
}

/** `start` is what it first shows. `value()` gives what to send, and `isChanged()` compares with the saved value. */
export function optionField(option, start = option.value) {
  const { name, kind, label } = option;
  const control = Object.assign(CONTROLS[kind](option, start), { id: name, name });
  control.setAttribute("aria-describedby", `${name}-hint`);
  const title = kind === "switch" ? h("label.check", control, label) : [h("label", { for: name }, label), control];
  const typed = () => (kind === "switch" ? String(control.checked) : control.value.trim() || option.default);
  const lines = () => typed().split("\n").map((line) => line.trim());
  return {
    option,
    control,
    element: h("div.field", title, h("small", { id: `${name}-hint` }, hint(option))),
    value: () => (kind === "switch" ? control.checked : kind === "list" ? lines() : typed() || null),
    isChanged: () => (option.only_for?.length ? !control.indeterminate : typed() !== option.value),
  };
}
