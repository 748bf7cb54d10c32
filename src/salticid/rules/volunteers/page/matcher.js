// Which sentences of a text match, as in rules/matcher.py. The rules are data: a list of nodes, parts first.

import { NONE, WORDLESS, bit, both, earlier, ends, later, near, starts, union, within } from "./spans.js";

const REMEMBERED = 200_000; // Words.

export class Matcher {
  #language;
  #nodes;
  #roots;
  #exact = new Map();
  #wild = new Map(); // By their first character, or by "" if they start with a star.
  #known = new Map();

  constructor({ nodes, roots }, language) {
    this.#language = language;
    this.#roots = roots;
    this.#nodes = nodes;
    const file = (map, key, value) => (map.get(key) ?? map.set(key, []).get(key)).push(value);
    nodes.forEach((node, number) => {
      for (const pattern of node.patterns ?? []) {
        const parts = pattern.split("*");
        if (parts.length === 1) file(this.#exact, pattern, number);
        else file(this.#wild, parts[0].slice(0, 1), { parts, number });
      }
    });
  }

  // The numbers of the sentences that match, from 0.
  matching(text) {
    return this.#language.sentences(text).flatMap((sentence, number) => (this.#accepts(sentence) ? number : []));
  }

  #accepts(sentence) {
    const words = this.#language.words(sentence);
    if (!words.length) return false;
    const found = new Array(this.#nodes.length).fill(NONE);
    words.forEach((word, place) => {
      for (const number of this.#known.get(word) ?? this.#lookUp(word)) {
        if (found[number] === NONE) found[number] = new Map();
        found[number].set(place, bit(place + 1));
      }
    });
    this.#nodes.forEach((node, number) => {
      if (node.parts.length) found[number] = this.#evaluate(node, found, words);
    });
    return this.#roots.some((root) => found[root].size);
  }

  #evaluate(node, found, words) {
    const { kind, parts } = node;
    const first = found[parts[0]];
    if (kind === "Either") return union(parts.map((part) => found[part]));
    if (kind === "Not") return first.size ? NONE : WORDLESS;
    if (!first.size) return NONE;
    const second = found[parts[1]];
    switch (kind) {
      case "Near":
        return near(first, second, node.gap, words.length);
      case "Both":
        return both(first, second);
      case "Without": {
        const badStarts = node.before ? later(ends(second), node.gap, words.length) : 0n;
        const badEnds = node.after ? earlier(starts(second), node.gap, words.length) : 0n;
        return within(first, ~badStarts, ~badEnds);
      }
      case "Sized": {
        const size = node.unit === "words" ? words.length : this.#language.length(words);
        return node.least <= size && size <= node.most ? first : NONE;
      }
      default:
        throw new Error(`Unknown kind of node: ${kind}`);
    }
  }

  #lookUp(written) {
    const word = this.#language.fold(written);
    const numbers = [...(this.#exact.get(word) ?? [])];
    for (const key of [word[0], ""]) {
      for (const { parts, number } of this.#wild.get(key) ?? []) if (fits(parts, word)) numbers.push(number);
    }
    if (this.#known.size >= REMEMBERED) this.#known.clear();
    this.#known.set(written, numbers);
    return numbers;
  }
}

function fits(parts, word) {
  if (!word.startsWith(parts[0]) || !word.endsWith(parts.at(-1))) return false;
  let at = parts[0].length;
  for (const part of parts.slice(1, -1)) {
    at = word.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return at <= word.length - parts.at(-1).length;
}
