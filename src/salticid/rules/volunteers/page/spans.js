// Sets of spans, as in rules/spans.py: a Map from each start to a BigInt whose bits are the ends.

const NOWHERE = -1; // The start of a match that covers no words.
export const NONE = new Map();
export const WORDLESS = new Map([[NOWHERE, 1n]]);

export const bit = (place) => 1n << BigInt(place);
export const starts = (spans) => [...spans.keys()].reduce((bits, start) => bits | bit(start), 0n);
export const ends = (spans) => [...spans.values()].reduce((bits, row) => bits | row, 0n);

const downwards = (places) => [...places].sort((a, b) => b - a);
const fromLowest = (bits) => -(bits & -bits);
const greater = (these, those) => (these & fromLowest(those)) | (those & fromLowest(these));

export function union(sets) {
  const filled = sets.filter((spans) => spans.size);
  if (filled.length < 2) return filled[0] ?? NONE;
  const found = new Map();
  for (const spans of filled) for (const [start, row] of spans) found.set(start, (found.get(start) ?? 0n) | row);
  return found;
}

export function within(spans, first, last) {
  const kept = [...spans].filter(([start, row]) => first & bit(start) && row & last);
  return new Map(kept.map(([start, row]) => [start, row & last]));
}

export function later(bits, gap, size) {
  const width = Math.min(gap.most, size) - gap.least + 1;
  return width > 0 ? smear(bits, width) << BigInt(gap.least) : 0n;
}

export function earlier(bits, gap, size) {
  const most = Math.min(gap.most, size);
  return most >= gap.least ? smear(bits, most - gap.least + 1) >> BigInt(most) : 0n;
}

function smear(bits, width) {
  for (let done = 1; done < width; done *= 2) bits |= bits << BigInt(Math.min(done, width - done));
  return bits;
}

function* places(bits) {
  const digits = bits.toString(2);
  for (let at = digits.indexOf("1"); at >= 0; at = digits.indexOf("1", at + 1)) yield digits.length - 1 - at;
}

function followed(left, right, gap, size) {
  const found = new Map();
  const rightStarts = starts(right);
  const singleWords = [...right].every(([start, row]) => row === bit(start + 1));
  let taken = 0n;
  let row = 0n;
  for (const start of downwards(left.keys())) {
    const reached = later(left.get(start), gap, size) & rightStarts;
    if (!reached) continue;
    if (singleWords) {
      found.set(start, reached << 1n);
      continue;
    }
    if (taken & ~reached) taken = row = 0n;
    for (const place of places(reached ^ taken)) row |= right.get(place);
    taken = reached;
    found.set(start, row);
  }
  return found;
}

export function near(left, right, gap, size) {
  if (!left.size || !right.size) return NONE;
  return union([followed(left, right, gap, size), gap.ordered ? NONE : followed(right, left, gap, size)]);
}

export function both(left, right) {
  if (!left.size || !right.size) return NONE;
  const found = new Map();
  let leftEnds = 0n;
  let rightEnds = 0n;
  for (const start of downwards(new Set([...left.keys(), ...right.keys()]))) {
    if (start === NOWHERE) continue;
    const leftRow = left.get(start) ?? 0n;
    const rightRow = right.get(start) ?? 0n;
    leftEnds |= leftRow;
    rightEnds |= rightRow;
    const row = greater(leftRow, rightEnds) | greater(rightRow, leftEnds);
    if (row) found.set(start, row);
  }
  return union([found, right.has(NOWHERE) ? left : NONE, left.has(NOWHERE) ? right : NONE]);
}
