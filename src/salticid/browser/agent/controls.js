// What can be done on the page. Python decides which of these are safe, and gives them their identities.

const BUTTONS = `button:not([type=reset]), summary, input:is([type=button], [type=submit], [type=image], [type=checkbox], [type=radio]),
  a:not([href], [name], [id]), [aria-expanded], [aria-haspopup], [role=button], [role=tab], [role^=menuitem], [role=option],
  [role=treeitem], [role=switch], [role=checkbox], [role=radio], [role=link]`;
const DISCLOSURES = "summary, [aria-expanded], [role=tab], [data-toggle=collapse], [data-bs-toggle=collapse]";
const DISABLED = ":disabled, [aria-disabled=true], .disabled, .disabled > a, [inert], [inert] *";
const CANDIDATES = "a, area, button, input, label, select, summary, textarea, [role], [aria-expanded], [aria-haspopup]";
const MOST_OPTIONS = 200;
const MOST_HEADINGS = 4;

let offered = []; // The controls of the last look, each with its element and its fields.

function linkAction(element, handled, handlers) {
  const href = element.getAttribute("href").trim();
  if (/^(?:javascript:|#?$|#!$)/i.test(href)) return { action: "click" };
  const url = attempt(() => new URL(href, element.baseURI));
  if (url?.origin !== location.origin || element.hasAttribute("download")) return null;
  const isHere = url.href.split("#")[0] === element.ownerDocument.URL.split("#")[0] && url.hash;
  if (isHere && !/^#[/!]/.test(url.hash)) {
    const target = element.ownerDocument.getElementById(attempt(() => decodeURIComponent(url.hash.slice(1))));
    if (!target?.checkVisibility()) return { action: "click" };
    return handled ? { action: "click", guessed: true } : null; // Most of these only scroll.
  }
  const link = withoutAnchor(url);
  if (link !== url.href && link === withoutAnchor(location)) return null;
  const opensFrame = element.ownerDocument !== document || /^[^_]/.test(element.target);
  const isScripted = element.target !== "_blank" && (handled || handlers.routesLinks);
  if (opensFrame) return { action: "click" };
  return isHere || isScripted ? { action: "click", link } : null;
}

function actionsOn(box, handlers, isNamed) {
  const { element } = box;
  const heard = handlers.actions.get(element) ?? new Set();
  if (element.matches(FIELDS)) {
    const hasButton = element.form?.querySelector("button:not([type=button]), [type=submit]");
    return !hasButton || heard.has("type") || isNamed ? [{ action: "type" }] : [];
  }
  if (element.localName === "select") {
    const options = [...element.options].filter((option) => !option.disabled).slice(0, MOST_OPTIONS);
    return options.map((option) => ({ action: "choose", option: option.index, value: option.value, label: squeeze(option.text) }));
  }
  const found = ["double-click", "hover"].filter((action) => heard.has(action)).map((action) => ({ action, guessed: true }));
  if (element.matches("a[href], area[href]")) {
    const link = linkAction(element, heard.has("click"), handlers) ?? (isNamed && { action: "click" });
    return link ? [link, ...found] : [];
  }
  const isButton = element.matches(BUTTONS) || (element.control && !element.control.checkVisibility());
  if (isButton || isNamed) return [{ action: "click" }, ...found];
  if (heard.has("click")) return [{ action: "click", guessed: !box.pointer && !handlers.chosen.has(element) }, ...found];
  if (box.pointer && !box.parent?.pointer && !element.control) return [{ action: "click", byLook: true }, ...found];
  if (box.scrolls && canLoadMore(element)) found.push({ action: "scroll", label: "list", guessed: true });
  return found;
}

// A wrapper round one control is not another, and one round several may well be listening only for their sake.
function mergeWrappers(actions) {
  const isPlain = (box) => !box.element.matches(`${BUTTONS}, a[href]`);
  for (const [box, [found]] of [...actions].reverse()) {
    const wrapper = ancestorsOf(box).find((above) => actions.get(above)?.[0].action === "click");
    if (!wrapper) continue;
    wrapper.holdsControls = true;
    if (wrapper.start !== box.start || wrapper.end !== box.end || found.action !== "click") continue;
    const loser = isPlain(box) && (!isPlain(wrapper) || found.byLook) ? box : wrapper;
    const rest = actions.get(loser).filter((one) => one.action !== "click");
    rest.length ? actions.set(loser, rest) : actions.delete(loser);
  }
  for (const [box, [found]] of actions) if (box.holdsControls && isPlain(box) && !box.pointer) found.guessed = true;
}

// A list may listen for all its items, in a way that says nothing of which those are.
function addItems(survey, actions) {
  const isList = (box) => actions.has(box) && survey.handlers.lists.has(box.element) && !box.holdsControls;
  for (const box of survey.handlers.lists.size ? survey.boxes : []) {
    const { element, parent } = box;
    const isRepeated = [element.previousElementSibling, element.nextElementSibling].some((one) => one?.localName === element.localName);
    const isItem = isRepeated && (/^(?:li|tr|dt)$/.test(element.localName) || isList(parent));
    if (isItem && !actions.has(box) && ancestorsOf(box).some(isList)) actions.set(box, [{ action: "click", guessed: true }]);
  }
}

function ancestorsOf(box) {
  const found = [];
  while ((box = box.parent)) found.push(box);
  return found;
}

// For each box, the text near it that belongs to no control: a digest of it all, and its first piece.
// Twins may need more to tell them apart, and so also get the first pieces of the larger regions that they are in.
function surroundings(survey, actions) {
  const isControl = (box) => actions.get(box)?.[0].action === "click" && box.end - box.start <= FORM_RUNS;
  for (const box of survey.boxes) box.inControl = isControl(box) || Boolean(box.parent?.inControl);
  const plain = [], before = [], sums = [0];
  for (const { text, box } of survey.runs) {
    before.push(plain.length);
    if (box.inControl) continue;
    plain.push(text);
    sums.push((sums.at(-1) + hash(text.replace(/\d+:[\d:.]+/g, ""))) >>> 0);
  }
  before.push(plain.length);
  const opening = (region) => survey.textOf(region, 2).slice(0, 80); // A row's own name is often a link.
  return (box, isTwin) => {
    const own = before[box.end] - before[box.start];
    const region = ancestorsOf(box).find((above) => before[above.end] - before[above.start] > own);
    if (!region) return { context: "", headings: [""] };
    const [first, last] = [before[region.start], before[region.end]];
    const headings = [...new Set([region, ...(isTwin ? ancestorsOf(region) : [])].map(opening))].slice(0, MOST_HEADINGS);
    return { context: ((sums[last] - sums[first]) >>> 0).toString(36), headings };
  };
}

function look(targets) {
  learnAnchors();
  const survey = new Survey();
  const names = findNamed(survey, targets);
  const namedAt = (box) => names.get(box) ?? [];
  const actions = new Map();
  for (const box of survey.boxes) {
    const { element } = box;
    const mayAct = box.pointer || box.scrolls || survey.handlers.actions.has(element) || element.matches(CANDIDATES);
    const found = mayAct && box.isShown && !box.element.matches(DISABLED) ? actionsOn(box, survey.handlers, false) : [];
    if (found.length) actions.set(box, found);
  }
  mergeWrappers(actions);
  addItems(survey, actions);
  for (const [box, numbers] of [...names]) {
    const control = [box, ...ancestorsOf(box).slice(0, 3)].find((one) => actions.has(one)) ?? box;
    if (control !== box) names.set(control, [...namedAt(control), ...numbers]);
    if (!actions.has(control)) actions.set(control, actionsOn(control, survey.handlers, true).map((one) => ({ ...one, forced: true })));
  }
  if (canLoadMore(document.scrollingElement)) actions.set(survey.boxes[0], [{ action: "scroll", label: "page" }]);

  const around = surroundings(survey, actions);
  const fields = survey.boxes.filter((box) => box.isShown && "form" in box.element && box.element.matches(FIELDS));
  const nameOf = (box) => `${box.path} ${survey.textOf(box)}`;
  const counts = new Map();
  for (const name of [...actions.keys()].map(nameOf)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const controls = [];
  offered = [];
  for (const box of survey.boxes.filter((one) => actions.has(one))) {
    const { element } = box;
    const icon = element.querySelector("img, svg, i");
    const labels = [survey.textOf(box), ...namesOf(element), ...(icon ? namesOf(icon) : [])];
    const hints = [element.id, element.getAttribute("class"), icon?.getAttribute("class"), element.getAttribute("onclick")];
    const common = {
      path: box.path,
      kind: kindOf(element),
      label: (labels.find(Boolean) ?? "").slice(0, 120),
      hint: [...hints, ...labels.slice(1), element.dataset?.action, element.dataset?.method].join(" ").slice(0, 300),
      discloses: element.matches(DISCLOSURES),
      named: namedAt(box),
      within: names.size ? ancestorsOf(box).flatMap(namedAt) : [],
      ...around(box, counts.get(nameOf(box)) > 1),
    };
    for (const found of actions.get(box)) {
      const own = fieldsFor(box, found.action, fields);
      const sent = own.length || !names.has(box) ? own : fields.filter((field) => names.has(field));
      controls.push({ ...common, ...found, fields: sent.map((field) => describeField(field, namedAt(field))) });
      offered.push({ element, ...found, fields: sent.map((field) => field.element) });
    }
  }
  return { url: withoutAnchor(location), title: document.title, lines: survey.lines, controls };
}
