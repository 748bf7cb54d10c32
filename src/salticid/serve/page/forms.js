// Fields, and controls that ask the server to do something.

import { fill, h } from "./dom.js";
import { problem } from "./parts.js";

export const TIME = "14 Mar 2026";

export const words = (typed) => typed.split(/\s+/).filter(Boolean);

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));
export const input = (name, value, more) => h("input", { name, id: name, value, autocomplete: "off", ...more });
export const timeField = (label, name, value, more) => field(label, input(name, value, { placeholder: TIME, ...more }));
export const submit = (text) => h("button.primary", { id: "submit" }, text);
export const hidden = (values) =>
  Object.entries(values).map(([name, value]) => h("input", { type: "hidden", name, value }));

/** `choices` pairs each value with its label. */
export function select(name, value, choices) {
  const options = choices.map(([own, label]) => h("option", { value: own, selected: own === (value ?? "") }, label));
  return h("select", { name, id: name }, options);
}

export function check(name, label, isOn) {
  const box = h("input", { type: "checkbox", name, value: "true", checked: Boolean(isOn) });
  return h("label.check", box, label);
}

/** Show in `place` why the work failed, if it does. A second press while it lasts does nothing. */
async function attempt(control, place, work) {
  if (control.ariaDisabled === "true") return;
  control.ariaDisabled = "true";
  fill(place);
  try {
    await work();
  } catch (error) {
    fill(place, problem(error)).scrollIntoView({ block: "nearest" });
  } finally {
    control.ariaDisabled = null;
  }
}

export function action(selector, label, place, work, more) {
  const onclick = (event) => attempt(event.currentTarget, place, work);
  return h(selector, { type: "button", onclick, ...more }, label);
}

/** `work` is given the values of the fields. */
export function form(work, ...content) {
  const place = h("div.outcome");
  const onsubmit = ({ target, submitter }) =>
    attempt(submitter ?? target, place, () => work(Object.fromEntries(new FormData(target))));
  return h("form.stack", { onsubmit }, content, place);
}
