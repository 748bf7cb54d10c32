// From a hit to the place where it was found: the address that says so, and marking that place on the screen.

import { to } from "./api.js";
import { h } from "./dom.js";

const [LEAD, LONGEST] = [80, 300]; // Of a passage in an address: characters before its first mark, and in all.
const CONTEXTS = [80, 40, 20, 10, 0]; // Letters beside a mark that tell it from the same word elsewhere.
const UNMARKED = 30; // Letters by which a passage with no marks is sought.
const LETTER = /[\p{L}\p{N}]/gu;

/** The parameters that say where a passage is. `spans` are in code points, as the server gives them. */
export function passage(text, spans) {
  const start = Math.max(0, (spans[0]?.[0] ?? 0) - LEAD);
  const kept = spans.filter(([, end]) => end <= start + LONGEST);
  const marks = kept.map((span) => span.map((at) => at - start).join("-")).join(".");
  return { find: [...text].slice(start, start + LONGEST).join(""), marks };
}

/** The address of the screen that shows a page, a post or a state as it was at `as_of`, at a `passage`. */
export function addressOf({ kind, url, permalink, state }, as_of, place) {
  if (kind === "post") return to("/thread", { url, permalink, as_of, ...place });
  return kind === "state" ? to("/app", { state, as_of, ...place }) : to("/page", { url, as_of, ...place });
}

/** The screen opens with this element in view, and the keyboard goes on from it. */
export function openAt(element) {
  element.tabIndex = -1;
  element.dataset.found = "";
  return element;
}

// Only letters and digits are compared, since the screen lays a text out otherwise than the index has it.
const lettersOf = (text) => (text.match(LETTER) ?? []).join("");

/** Mark a `passage` within an element. Gives the element at its start, or nothing if it is not there. */
export function markPassage(root, { find, marks }) {
  if (!find) return undefined;
  const runs = textRuns(root);
  const [shown, points] = [runs.map(({ letters }) => letters).join(""), [...find]];
  const part = (start, end) => lettersOf(points.slice(start, end).join(""));
  const spans = (marks?.match(/\d+-\d+/g) ?? []).map((span) => span.split("-").map(Number));
  if (!spans.length) {
    const at = shown.indexOf(part(0).slice(0, UNMARKED));
    return runs.findLast(({ start }) => start <= at)?.node.parentElement;
  }
  const places = [];
  for (const [start, end] of spans) {
    const word = part(start, end);
    const at = word ? locate(shown, part(0, start), word, part(end), places.at(-1)?.[1] ?? 0) : -1;
    if (at >= 0) places.push([at, at + word.length]);
  }
  // From the last to the first, so that splitting a node moves no place that is still to come.
  return places.reverse().map((place) => wrap(runs, ...place)).at(-1);
}

function textRuns(root) {
  const [walker, runs] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), []];
  for (let start = 0, node; (node = walker.nextNode()); ) {
    const letters = lettersOf(node.data);
    if (letters) runs.push({ node, letters, start });
    start += letters.length;
  }
  return runs;
}

/** Where `word` stands with the most of its context, from `from` on. A picture may cut either side short. */
function locate(shown, before, word, after, from) {
  for (const length of CONTEXTS) {
    const [left, right] = [length ? before.slice(-length) : "", after.slice(0, length)];
    const sides = [[left, right], [left, ""], ["", right]].filter(([one, other]) => one || other || !length);
    for (const [one, other] of sides) {
      const at = shown.indexOf(one + word + other, from - one.length);
      if (at >= 0) return at + one.length;
    }
  }
  return -1;
}

/** Put these letters in a mark, or in one for each node that has some. Gives the first. */
function wrap(runs, from, end) {
  const own = runs.filter(({ start, letters }) => start < end && from < start + letters.length);
  const marks = own.map(({ node, start }) => {
    let at = start;
    const inside = [...node.data.matchAll(LETTER)].filter(([letter]) => (at += letter.length) > from && at <= end);
    const [range, mark, last] = [new Range(), h("mark"), inside.at(-1)];
    const accents = /^\p{M}*/u.exec(node.data.slice(last.index + last[0].length))[0];
    range.setStart(node, inside[0].index);
    range.setEnd(node, last.index + last[0].length + accents.length);
    range.surroundContents(mark);
    return mark;
  });
  return marks[0];
}
