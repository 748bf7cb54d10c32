// A look: the page's lines of text, and each control described for explore/views.py.

const MOST_HEADINGS = 4;
const MOST_HIDDEN = 20; // Lines for one control, and controls for one line. They only set an order, and fill each look.

let offered = []; // The controls of the last look, each with its element and its fields.

function look(targets, survey = new Survey()) {
  learnAnchors();
  const names = findNamed(survey, targets);
  const namedAt = (box) => names.get(box) ?? [];
  const actions = findActions(survey, names);
  const around = surroundings(survey, actions);
  const isTwin = twinsAmong(survey, [...actions.keys()]);
  const hidden = hiddenBeside(survey, actions);
  const fields = survey.boxes.filter((box) => box.isShown && "form" in box.element && box.element.matches(FIELDS));
  const controls = [];
  offered = [];
  for (const box of survey.boxes.filter((one) => actions.has(one))) {
    const within = names.size ? ancestorsOf(box).flatMap(namedAt) : [];
    const common = { ...describeControl(survey, box), named: namedAt(box), within, ...around(box, isTwin(box)) };
    if (hidden.has(box)) common.hidden = hidden.get(box);
    for (const found of actions.get(box)) {
      const own = fieldsFor(box, found.action, fields);
      const sent = own.length || !names.has(box) ? own : fields.filter((field) => names.has(field));
      controls.push({ ...common, ...found, fields: sent.map((field) => describeField(field, namedAt(field))) });
      offered.push({ box, element: box.element, ...found, fields: sent.map((field) => field.element) });
    }
  }
  return { url: withoutAnchor(location), title: document.title, lines: survey.lines, controls };
}

// The hint has whatever else may show that a control is unsafe.
function describeControl(survey, box) {
  const { element } = box;
  const icon = element.querySelector("img, svg, i");
  const labels = [survey.textOf(box), ...namesOf(element), ...(icon ? namesOf(icon) : [])];
  const code = [element.id, element.getAttribute("class"), icon?.getAttribute("class"), element.getAttribute("onclick")];
  return {
    path: box.path,
    kind: kindOf(element),
    label: (labels.find(Boolean) ?? "").slice(0, 120),
    hint: [...code, ...labels.slice(1), element.dataset?.action, element.dataset?.method].join(" ").slice(0, 300),
    discloses: element.matches(DISCLOSURES),
  };
}

// For each control that may well reveal some hidden text, the first line of each such text.
// Those are the least deep of the controls in the smallest box around the text that has any.
function hiddenBeside(survey, actions) {
  const topmost = new Map();
  for (const control of actions.keys()) {
    if (control.holdsControls && actions.get(control)[0].guessed) continue;
    [control, ...ancestorsOf(control)].forEach((box, depth) => {
      if (depth < (topmost.get(box)?.depth ?? Infinity)) topmost.set(box, { depth, controls: [] });
      if (depth === topmost.get(box).depth) topmost.get(box).controls.push(control);
    });
  }
  const found = new Map();
  for (const { node, parent } of survey.hidden) {
    const line = parent && firstLine(node);
    const region = line && [parent, ...ancestorsOf(parent)].find((box) => topmost.has(box));
    const controls = topmost.get(region)?.controls ?? [];
    for (const control of controls.length <= MOST_HIDDEN ? controls : []) {
      const lines = found.get(control) ?? found.set(control, []).get(control);
      if (lines.length < MOST_HIDDEN) lines.push(line.slice(0, 300));
    }
  }
  return found;
}

function firstLine(node) {
  if (node.nodeType === Node.TEXT_NODE) return squeeze(node.data);
  if (node.nodeType !== Node.ELEMENT_NODE || UNSHOWN.has(node.localName)) return "";
  for (const child of childrenOf(node)) {
    const line = firstLine(child);
    if (line) return child.nodeType === Node.TEXT_NODE ? squeeze(node.textContent) || line : line;
  }
  return "";
}

// Twins have the same text in the same kind of place, like the "Details" button of each row.
function twinsAmong(survey, boxes) {
  const nameOf = (box) => `${box.path} ${survey.textOf(box)}`;
  const counts = new Map();
  for (const name of boxes.map(nameOf)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return (box) => counts.get(nameOf(box)) > 1;
}

// For each box, the text near it that belongs to no control: a digest of it all, and its first piece.
// Twins may need more to tell them apart, and so also get the first pieces of the larger regions that they are in.
function surroundings(survey, actions) {
  const isControl = (box) => actions.get(box)?.[0].action === "click" && box.end - box.start <= FORM_RUNS;
  for (const box of survey.boxes) box.inControl = isControl(box) || Boolean(box.parent?.inControl);
  // Before each run: how many runs belong to no control, and the sum of their hashes.
  const [counts, sums] = [[0], [0]];
  for (const { text, box } of survey.runs) {
    counts.push(counts.at(-1) + (box.inControl ? 0 : 1));
    sums.push((sums.at(-1) + (box.inControl ? 0 : hash(withoutTimes(text)))) >>> 0);
  }
  const plainIn = (box) => counts[box.end] - counts[box.start];
  const opening = (region) => survey.textOf(region, 2).slice(0, 80); // A row's own name is often a link.
  return (box, isTwin) => {
    const region = ancestorsOf(box).find((above) => plainIn(above) > plainIn(box));
    if (!region) return { context: "", headings: [""] };
    const headings = [...new Set([region, ...(isTwin ? ancestorsOf(region) : [])].map(opening))].slice(0, MOST_HEADINGS);
    return { context: ((sums[region.end] - sums[region.start]) >>> 0).toString(36), headings };
  };
}
