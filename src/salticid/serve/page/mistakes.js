// An error or a warning about rules, with its place marked in the line itself, so that it holds when the line wraps.

import { h } from "./dom.js";
import { capital } from "./format.js";

const withCode = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));

/** `box` is the field with the rules. */
export function mistake({ is_error, problem, hint, line, column, before, after }, box) {
  function select() {
    const lines = box.value.split("\n");
    const start = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")].join("\n");
    box.focus();
    box.setSelectionRange(start.length, start.length + 1);
  }

  const [first = " ", ...rest] = after;
  const place = h("button", { type: "button", onclick: select }, `Go to line ${line}, column ${column}`);
  return h(
    `div.notice.stack.tight${is_error ? ".problem" : ""}`,
    { role: "alert" },
    h("p", h("b", is_error ? "Error: " : "Warning: "), withCode(`${capital(problem)}. ${hint}`)),
    h("pre.source", before, h("span.caret", first), rest.join("")),
    h("div.actions", place),
  );
}
