// Words and sentences, as in rules/words.py and rules/sentences.py.
// What a letter is and how case folds come from the server, so that both sides go by one version of Unicode.

const escaped = (code) => `\\u{${code.toString(16)}}`;
const anyOf = (characters) => `[${Array.from(characters, (c) => escaped(c.codePointAt(0))).join("")}]`;
const anyIn = (ranges) => `[${ranges.map((range) => range.map(escaped).join("-")).join("")}]`;
const isAscii = (text) => /^[\0-\x7f]*$/.test(text);
const firstOf = ([character = ""]) => character;
const lengthOf = (text) => Array.from(text).length; // In code points, where `length` counts UTF-16 units.

export class Language {
  #data;
  #is = {};
  #word;
  #end;
  #invisible;
  #folds;
  #abbreviations = {};

  constructor(data) {
    this.#data = data;
    for (const [name, ranges] of Object.entries(data.classes)) {
      const pattern = new RegExp(`^${anyIn(ranges)}+$`, "u");
      this.#is[name] = (text) => pattern.test(text);
    }
    for (const [name, words] of Object.entries(data.abbreviations)) this.#abbreviations[name] = new Set(words);
    this.#folds = new Map(Object.entries(data.folds));
    this.#invisible = new RegExp(anyOf(data.invisible), "gu");

    const [letter, digit, mark] = ["alphanumeric", "digit", "mark"].map((name) => anyIn(data.classes[name]));
    const joint = `${anyOf(data.apostrophes)}|${anyOf(data.invisible)}+|[.,](?<=${digit}.)(?=${digit})`;
    this.#word = new RegExp(`${letter}+(?:${mark}${letter}*|(?:${joint})${letter}+)*`, "gu");

    const stop = anyOf(data.stops);
    const ends = [
      `${anyOf(data.breaks)}+`,
      `${anyOf(data.wideStops)}${anyOf(data.wideStops + data.wideClosers)}*`,
      `(${stop}(?<!${stop}.)${stop}*(?:${anyOf(data.closers)}|\\[[0-9]{1,3}\\])*)${anyOf(data.spaces)}+`,
    ];
    this.#end = new RegExp(ends.join("|"), "gu");
  }

  words(text) {
    return text.match(this.#word) ?? [];
  }

  fold(word) {
    if (isAscii(word)) return word.toLowerCase();
    const letters = Array.from(word.replace(this.#invisible, "").normalize("NFD"), (c) => this.#folds.get(c) ?? c);
    return letters.join("").replaceAll("i\u0307", "i").replaceAll("’", "'").normalize("NFC");
  }

  length(words) {
    return lengthOf(words.join(" ").replace(this.#invisible, "").normalize("NFC"));
  }

  sentences(text) {
    const found = [];
    let start = 0;
    for (const { 0: whole, 1: stop, index } of text.matchAll(this.#end)) {
      const end = index + whole.length;
      if (stop === undefined || this.#endsSentence(text, index, stop, end)) {
        found.push(text.slice(start, end));
        start = end;
      }
    }
    found.push(text.slice(start));
    return found.flatMap((sentence) => (sentence.length > 2 * this.#data.maxWords ? this.#cut(sentence) : sentence));
  }

  #endsSentence(text, at, stop, end) {
    const { reach } = this.#data;
    const following = text.slice(end, end + reach);
    if (stop !== ".") return (stop.length === 1 && stop !== "…") || !this.#is.lower(firstOf(following));
    const near = text.slice(Math.max(0, at - 2 * reach), at);
    return !this.#isAbbreviation(Array.from(near.slice(near.lastIndexOf(" ") + 1)).slice(-reach), following);
  }

  #isAbbreviation(before, following) {
    const is = this.#is;
    const start = before.findLastIndex((c) => !(is.alphanumeric(c) || ".'’".includes(c) || is.mark(c))) + 1;
    const word = before.slice(start).join("").replace(/^[.'’]+/, "").normalize("NFC");
    if (word.includes(".")) return word.split(".").every((part) => lengthOf(part) <= 2 && is.letter(part));
    const { always, beforeNumbers, beforeLowerCase, openers } = this.#abbreviations;
    if (lengthOf(word) === 1 && is.upper(word)) {
      return before[start - 1] !== "°" && !openers.has(following.match(/^([^ ,]*)[ ,]/)?.[1]);
    }
    const folded = this.fold(word);
    return (
      always.has(word) ||
      always.has(folded) ||
      (is.digit(firstOf(following)) && beforeNumbers.has(folded)) ||
      (is.lower(firstOf(following)) && beforeLowerCase.has(folded))
    );
  }

  #cut(sentence) {
    const words = Array.from(sentence.matchAll(this.#word));
    const starts = [0, ...words.filter((_, n) => n && n % this.#data.maxWords === 0).map((word) => word.index)];
    return starts.map((start, n) => sentence.slice(start, starts[n + 1]));
  }
}
