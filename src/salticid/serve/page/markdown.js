// Shows the Markdown that Salticid writes, which is a small and regular part of GitHub's. It makes only elements.

import { h } from "./dom.js";

const FENCE = /^`{3,}(?=[^`]*$)/;
const HEADING = /^(#{1,6}) (.*)/s;
const MARKER = /^(?:-|(\d{1,9})\.)(?: |$)/;
const RULER = /^\|(?: :?-+:? \|)+$/;
const FOOTNOTE = /^\[\^([^\s\]]+)\]: /;
const ALERT = /^\[!([A-Z]+)\]$/;
const SIGN = /\\[!-/:-@[-`{-~]|\[\^([^\s\]]{1,20})\]|`+|!?\[|\]\(((?:\\.|[^\s()\\])*)\)|\*{1,3}|~~|<\/?(?:su[bp]|del)>|<br>| {2}\n/g;
const EMPHASIS = {
  "*": (inner) => h("em", inner),
  "**": (inner) => h("strong", inner),
  "***": (inner) => h("em", h("strong", inner)),
  "~~": (inner) => h("s", inner),
};
const DEEPEST = 16;

/** `link(url, children)` and `image(url, text)` make those elements. */
export function markdown(text, makers) {
  return h("div.prose", { dir: "auto" }, blocks(text.split("\n"), makers, 0));
}

function blocks(lines, makers, depth) {
  const found = [];
  let at = 0;
  const take = (holds) => {
    const start = at;
    while (at < lines.length && holds(lines[at])) at++;
    return lines.slice(start, at);
  };
  const nested = (inner) => (depth < DEEPEST ? blocks(inner, makers, depth + 1) : inner.join("\n"));

  while (at < lines.length) {
    const line = lines[at];
    let match;
    if (!line.trim()) at++;
    else if ((match = FENCE.exec(line))) {
      at++;
      found.push(h("pre", { tabindex: 0 }, h("code", take((next) => next !== match[0]).join("\n"))));
      at++;
    } else if ((match = HEADING.exec(line))) {
      at++;
      found.push(h(`h${Math.min(6, match[1].length + 1)}`, inline(match[2], makers)));
    } else if (line.startsWith("$$")) {
      found.push(h("pre", { tabindex: 0 }, lines[at++]));
    } else if (line.startsWith(">")) {
      const inner = take((next) => next.startsWith(">")).map((next) => next.replace(/^> ?/, ""));
      const alert = ALERT.exec(inner[0]);
      found.push(h("blockquote", alert && h("strong", alert[1]), nested(alert ? inner.slice(1) : inner)));
    } else if ((match = FOOTNOTE.exec(line))) {
      at++;
      const rest = take((next) => !next || next.startsWith("    ")).map((next) => next.slice(4));
      found.push(h("div", nested([`[^${match[1]}] ${line.slice(match[0].length)}`, ...rest])));
    } else if ((match = MARKER.exec(line))) {
      const [tag, margin] = [match[1] ? "ol" : "ul", " ".repeat(match[0].length)];
      at++;
      const item = [line, ...take((next) => !next || next.startsWith(margin))].map((next) => next.slice(margin.length));
      if (found.at(-1)?.localName !== tag) found.push(h(tag, { start: match[1] }));
      found.at(-1).append(h("li", nested(item)));
    } else if (line.startsWith("|") && RULER.test(lines[at + 1])) {
      const rows = take((next) => next.startsWith("|"));
      found.push(table(rows, makers));
    } else {
      at++;
      const rest = take((next) => next.trim() && ![FENCE, HEADING, MARKER, /^>/].some((start) => start.test(next)));
      found.push(h("p", inline([line, ...rest].join("\n"), makers)));
    }
  }
  return found;
}

function table([head, _ruler, ...rows], makers) {
  const row = (tag, line) => {
    const cells = line.split(/(?<!\\)\|/).slice(1, -1);
    const cell = (text) => h(tag, inline(text.trim().replaceAll("\\|", "|"), makers));
    return h("tr", cells.map(cell));
  };
  const body = rows.map((line) => row("td", line));
  return h("div.scrolls", h("table", h("thead", row("th", head)), h("tbody", body)));
}

/** One pass. What a sign opens waits on a stack, and is plain text if nothing closes it. */
function inline(text, { link, image }) {
  const open = [{ sign: "", parts: [] }];
  const add = (...parts) => open.at(-1).parts.push(...parts);
  const giveUp = (length) => {
    while (open.length > length) {
      const { sign, parts } = open.pop();
      add(sign, parts);
    }
  };
  const unclosed = new Set();
  const signs = new RegExp(SIGN);
  let done = 0;
  for (let match; (match = signs.exec(text)); done = signs.lastIndex) {
    const sign = match[0];
    add(text.slice(done, match.index));
    if (sign[0] === "\\") add(sign[1]);
    else if (match[1]) add(h("sup", match[1]));
    else if (sign[0] === "`") {
      const closing = new RegExp(`(?<!\`)${sign}(?!\`)`, "g");
      closing.lastIndex = signs.lastIndex;
      const end = !unclosed.has(sign) && closing.exec(text);
      add(end ? h("code", text.slice(signs.lastIndex, end.index).replace(/^ (.*) $/s, "$1")) : sign);
      if (end) signs.lastIndex = closing.lastIndex;
      else unclosed.add(sign);
    } else if (sign[0] === "]") {
      const start = open.findLastIndex((frame) => frame.sign.endsWith("["));
      if (start < 0) add(sign);
      else {
        giveUp(start + 1);
        const [{ sign: opener, parts }, url] = [open.pop(), match[2].replace(/\\(.)/g, "$1")];
        add(opener === "[" ? link(url, parts) : image(url, h("span", parts).textContent));
      }
    } else if (sign === "<br>" || sign[0] === " ") add(h("br"));
    else if (EMPHASIS[sign] && open.at(-1).sign === sign) add(EMPHASIS[sign](open.pop().parts));
    else if (sign[1] === "/" && open.at(-1).sign === sign.replace("/", "")) add(h(sign.slice(2, -1), open.pop().parts));
    else if (open.length > DEEPEST) add(sign);
    else open.push({ sign, parts: [] });
  }
  add(text.slice(done));
  giveUp(1);
  return open[0].parts;
}
