// One pass over what is shown, which gives its lines of text and a tree of boxes to find the controls in.

class Survey {
  lines = []; // Each is [slot, text]. A slot is a hash of where a line stands, and is shared by the rows of a list.
  runs = []; // The text nodes that are shown, each as {text, box}.
  boxes = []; // The elements that are shown, in the order of the page. Each has the runs from `start` to `end`.
  hidden = []; // The outermost nodes that are not shown, each as {node, parent}.
  handlers = new Handlers();
  #line = "";
  #hoverSelector = shownOnHover();

  constructor() {
    this.#visit(document.documentElement, null, false);
  }

  #visit(element, parent, unseen) {
    if (UNSHOWN.has(element.localName)) return;
    const style = getComputedStyle(element);
    const needsHover = (style.display === "none" || style.visibility !== "visible") && this.#isShownOnHover(element);
    if (style.display === "none" && !needsHover) return this.hidden.push({ node: element, parent });
    unseen ||= needsHover;
    const path = hash(element.localName, parent?.path);
    const isCell = style.display === "table-cell";
    const isBlock = !isCell && (element.localName === "br" || !/^(?:inline|contents|ruby)/.test(style.display));
    const slot = isBlock ? hash(STATE_NAME.test(element.id) ? "" : element.id + kindOf(element), path) : parent?.slot;
    const isShown = style.visibility === "visible" || unseen;
    const box = { element, parent, path, slot, isShown, pointer: style.cursor === "pointer", start: this.runs.length };
    box.scrolls = /auto|scroll/.test(style.overflowY);
    this.boxes.push(box);
    this.handlers.read(element);
    for (const root of [shadowOf(element), isFrame(element) && element.contentDocument]) if (root) this.handlers.read(root);

    if (isBlock) this.#endLine(parent?.slot);
    const isFolded = (element.localName === "details" && !element.open) || style.contentVisibility === "hidden";
    const keepsBreaks = style.whiteSpaceCollapse !== "collapse";
    for (const child of /^(?:select|textarea)$/.test(element.localName) ? [] : childrenOf(element)) {
      if (isFolded && child.localName !== "summary") this.hidden.push({ node: child, parent: box });
      else if (child.nodeType === Node.ELEMENT_NODE) this.#visit(child, box, unseen);
      else if (child.nodeType === Node.TEXT_NODE && isShown) this.#text(child.data, box, unseen, keepsBreaks);
    }
    if (isBlock) this.#endLine(slot);
    else if (isCell || style.display.startsWith("inline-")) this.#line += " ";
    box.end = this.runs.length;
  }

  #isShownOnHover(element) {
    return Boolean(this.#hoverSelector) && element.matches(this.#hoverSelector);
  }

  #text(data, box, unseen, keepsBreaks) {
    const text = squeeze(data);
    if (text) this.runs.push({ text, box });
    if (unseen) return;
    const [first, ...rest] = keepsBreaks ? data.split("\n") : [data];
    this.#line += first;
    for (const line of rest) {
      this.#endLine(box.slot);
      this.#line = line;
    }
  }

  #endLine(slot = 0) {
    const text = squeeze(this.#line);
    if (text) this.lines.push([slot, text]);
    this.#line = "";
  }

  textOf(box, most = 12) {
    const runs = this.runs.slice(box.start, Math.min(box.end, box.start + most));
    return runs.map((run) => run.text).join(" ");
  }
}

function ancestorsOf(box) {
  const found = [];
  while ((box = box.parent)) found.push(box);
  return found;
}

// A selector for what is hidden until the pointer is over it, such as the items of a menu.
let hoverRules = { sheets: -1, selector: "" };

function shownOnHover() {
  const rulesOf = (parent) => [...(parent.cssRules ?? [])].flatMap((rule) => [rule, ...rulesOf(rule)]);
  const reveals = ({ style }) => (style.display && style.display !== "none") || style.visibility === "visible";
  if (hoverRules.sheets !== document.styleSheets.length) {
    const own = [...document.styleSheets].filter((sheet) => !sheet.href || sheet.href.startsWith(`${location.origin}/`));
    const rules = own.flatMap((sheet) => attempt(() => rulesOf(sheet)) ?? []);
    const selectors = rules
      .filter((rule) => rule.selectorText?.includes(":hover") && reveals(rule))
      .flatMap((rule) => rule.selectorText.split(",").filter((one) => /:hover[\s>+~]/.test(one)));
    const selector = selectors.map((one) => one.replaceAll(":hover", ":is(*)")).join();
    hoverRules = { sheets: document.styleSheets.length, selector: selector && `:is(${selector})` };
  }
  return hoverRules.selector;
}
