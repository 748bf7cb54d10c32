// What can be done on the page. Python decides which of these are safe, and gives them their identities.
//
// An action is `guessed` if nothing shows for sure that it does anything, `byLook` if only the cursor suggests it, and
// `forced` if it is there only because a guide names it.

const BUTTONS = `button:not([type=reset]), summary, a:not([href], [name], [id]), [aria-expanded], [aria-haspopup],
  input:is([type=button], [type=submit], [type=image], [type=checkbox], [type=radio]), [role=button], [role=tab],
  [role^=menuitem], [role=option], [role=treeitem], [role=switch], [role=checkbox], [role=radio], [role=link]`;
const DISCLOSURES = "summary, [aria-expanded], [role=tab], [data-toggle=collapse], [data-bs-toggle=collapse]";
const DISABLED = ":disabled, [aria-disabled=true], .disabled, .disabled > a, [inert], [inert] *";
const CANDIDATES = "a, area, button, input, label, select, summary, textarea, [role], [aria-expanded], [aria-haspopup]";
const MOST_OPTIONS = 200; // Of a list that no guide names, since each look holds them all.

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
    const options = [...element.options].filter((option) => !option.disabled);
    const listed = box.isNamed ? options : options.slice(0, MOST_OPTIONS);
    const found = listed.map(({ index, value, text }) => ({ action: "choose", option: index, value, label: squeeze(text) }));
    if (listed.length < options.length) found[0].omitted = options.length - listed.length;
    return found;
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
    const neighbours = [element.previousElementSibling, element.nextElementSibling];
    const isRepeated = neighbours.some((one) => one?.localName === element.localName);
    const isItem = isRepeated && (/^(?:li|tr|dt)$/.test(element.localName) || isList(parent));
    if (isItem && !actions.has(box) && ancestorsOf(box).some(isList)) actions.set(box, [{ action: "click", guessed: true }]);
  }
}

// For each box that can be acted on, its actions. `names` gains the controls that stand for what a guide names.
function findActions(survey, names) {
  const { handlers } = survey;
  const actions = new Map();
  for (const box of survey.boxes) {
    const { element } = box;
    box.isNamed = names.has(box);
    const mayAct = box.pointer || box.scrolls || handlers.actions.has(element) || element.matches(CANDIDATES);
    const found = mayAct && box.isShown && !element.matches(DISABLED) ? actionsOn(box, handlers, false) : [];
    if (found.length) actions.set(box, found);
  }
  mergeWrappers(actions);
  addItems(survey, actions);
  for (const [box, numbers] of [...names]) {
    const control = [box, ...ancestorsOf(box).slice(0, 3)].find((one) => actions.has(one)) ?? box;
    if (control !== box) names.set(control, [...(names.get(control) ?? []), ...numbers]);
    if (actions.has(control)) continue;
    actions.set(control, actionsOn(control, handlers, true).map((one) => ({ ...one, forced: true })));
  }
  if (canLoadMore(document.scrollingElement)) actions.set(survey.boxes[0], [{ action: "scroll", label: "page" }]);
  return actions;
}
