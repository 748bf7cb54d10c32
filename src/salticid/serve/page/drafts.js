// What is typed and not yet sent. It outlasts a reload or a look elsewhere, for as long as the tab is open.

import { again } from "./api.js";
import { h } from "./dom.js";

/** `key()` names the form. */
export function draftOf(key = () => location.href) {
  const drop = () => sessionStorage.removeItem(key());

  function keep(value) {
    try {
      sessionStorage.setItem(key(), JSON.stringify(value));
    } catch {
      drop(); // It is too large, and an older one must not pass for it.
    }
  }

  return { read: () => JSON.parse(sessionStorage.getItem(key())), keep, drop };
}

const isBox = ({ type }) => type === "checkbox" || type === "radio";
const nameOf = ({ type, name, value }) => (type === "radio" ? `${name}=${value}` : name);
const stateOf = (control) => (isBox(control) ? (control.indeterminate ? null : control.checked) : control.value);

/** Put the draft back in a form, and keep it from now on. `notice` says so, and `sent()` ends the draft. */
export function keepTyping(form, draft = draftOf()) {
  const controls = () => [...form.elements].filter(({ name }) => name);
  const states = (some) => Object.fromEntries(some.map((control) => [nameOf(control), stateOf(control)]));
  let opened = states(controls());
  const touched = () => controls().filter((control) => stateOf(control) !== opened[nameOf(control)]);

  const unsent = new Map(Object.entries(draft.read() ?? {}));
  for (const control of controls().filter((one) => unsent.has(nameOf(one)))) {
    const state = unsent.get(nameOf(control));
    Object.assign(control, isBox(control) ? { checked: state, indeterminate: false } : { value: state });
  }
  for (const folded of form.querySelectorAll("details")) folded.open ||= touched().some((one) => folded.contains(one));
  form.addEventListener("input", () => draft.keep(states(touched())));

  function discard() {
    draft.drop();
    again();
  }

  const notice =
    touched().length > 0 &&
    h(
      "p.notice.actions",
      h("span", "This has what you typed before, which is not sent yet."),
      h("button", { type: "button", onclick: discard }, "Discard it"),
    );

  function sent() {
    draft.drop();
    opened = states(controls());
    if (notice) notice.remove();
  }

  return { notice, sent };
}
