// Which elements answer to which actions, going by their listeners and by those that their ancestors hold for them.

const ACTIONS = {
  click: "click",
  mousedown: "click",
  mouseup: "click",
  pointerdown: "click",
  pointerup: "click",
  dblclick: "double-click",
  mouseover: "hover",
  mouseenter: "hover",
  pointerenter: "hover",
  input: "type",
  keyup: "type",
};
const REACT_ACTIONS = { onClick: "click", onMouseDown: "click", onPointerDown: "click", onDoubleClick: "double-click", onMouseEnter: "hover", onMouseOver: "hover" };
const MOST_TYPES = 8; // Whatever listens to more is a framework's root, which passes every event on.

// How a delegating handler picks its targets, and the selector that says the same.
const TARGET_TESTS = [
  [/\.(?:closest|matches)\(\s*(["'`])(.+?)\1/g, (match) => match[2]],
  [/(?:classList\.contains\(|className\s*===?)\s*["'`]([\w-]+)["'`]/g, (match) => `.${match[1]}`],
  [/\.dataset\.(\w+)/g, (match) => `[data-${match[1].replace(/[A-Z]/g, "-$&").toLowerCase()}]`],
  [/(?:get|has)Attribute\(\s*["'`](data-[\w-]+)/g, (match) => `[${match[1]}]`],
  [/(?:tagName|nodeName|localName)[\w.()]*\s*[!=]==?\s*["'`](\w+)/g, (match) => match[1]],
  [/\.id\s*[!=]==?\s*["'`]([\w-]+)/g, (match) => `#${match[1]}`],
];
const selectorsByListener = new WeakMap();

const sourceOf = (listener) => (typeof listener === "function" ? Function.prototype.toString.call(listener) : "");
const looksAtTarget = (listener) => /\btarget\b|srcElement|composedPath/.test(sourceOf(listener));

function selectorsIn(listener) {
  if (typeof listener !== "function") return [];
  if (!selectorsByListener.has(listener)) {
    const source = sourceOf(listener);
    const tests = looksAtTarget(listener) ? TARGET_TESTS : [];
    selectorsByListener.set(listener, tests.flatMap(([test, selector]) => [...source.matchAll(test)].map(selector)));
  }
  return selectorsByListener.get(listener);
}

function select(root, selector) {
  try {
    return root.querySelectorAll(selector);
  } catch {
    return []; // It came from the page or from a person, and may be no selector at all.
  }
}

function jQueryOf(target) {
  const expando = Object.keys(target).find((key) => /^jQuery\d/.test(key));
  const view = target.ownerDocument?.defaultView ?? window;
  return expando ? (target[expando]?.events ? target[expando] : view.jQuery?._data?.(target)) : null;
}

class Handlers {
  actions = new Map(); // For each element, a set.
  lists = new Set(); // Elements whose handlers look at what was clicked inside them, we know not how.
  routesLinks = false; // Some handler may take over any link, as a router does.

  constructor() {
    for (const selector of shared.asked) this.delegate(document, selector, "click");
    this.read(window, document);
    this.read(document, document);
  }

  add(element, action) {
    this.actions.set(element, (this.actions.get(element) ?? new Set()).add(action));
  }

  delegate(root, selector, action) {
    for (const element of select(root, selector)) this.add(element, action);
  }

  read(target, root = target) {
    const types = shared.listeners.get(target);
    const jQuery = types && jQueryOf(target);
    const isRoot = !target.localName || /^(?:html|body)$/.test(target.localName) || types?.size > MOST_TYPES;
    for (const [type, action] of Object.entries(ACTIONS)) {
      // Besides `onclick`, Solid and Svelte keep handlers on the element.
      const properties = [target[`on${type}`], target[`$$${type}`], target[`__${type}`]];
      for (const listener of [...(types?.get(type) ?? []), ...properties]) {
        if (!listener) continue;
        const handlers = listener === jQuery?.handle ? (jQuery.events?.[type] ?? []) : [{ handler: listener }];
        for (const { selector, handler } of handlers) {
          for (const one of selector ? [selector] : selectorsIn(handler)) this.delegate(root, one, action);
          if (!selector && !isRoot) this.add(target, action);
          if (!selector && action === "click" && looksAtTarget(handler) && !selectorsIn(handler).length) this.lists.add(target);
          this.routesLinks ||= type === "click" && !selector && (isRoot || target.childElementCount > 1);
        }
      }
    }
    const key = target.localName && Object.keys(target).find((name) => /^__react(?:Props|EventHandlers)/.test(name));
    for (const [name, action] of key ? Object.entries(REACT_ACTIONS) : []) {
      if (target[key]?.[name]) this.add(target, action);
    }
  }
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

function attempt(work) {
  try {
    return work();
  } catch {
    return null;
  }
}
