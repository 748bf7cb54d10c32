// Doing to a control what a person would. The events are dispatched, so a control need not be in view or uncovered.

const PRESS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];
const CLOSED_BRANCH = "[role=treeitem][aria-expanded=false]";
const POINTER_EVENTS = {
  hover: ["pointerover", "pointerenter", "mouseover", "mouseenter", "mousemove"],
  click: PRESS,
  "double-click": [...PRESS, ...PRESS, "dblclick"],
};

function point(element, types) {
  const view = element.ownerDocument.defaultView;
  const { x, y, width, height } = element.getBoundingClientRect();
  const where = { view, clientX: x + width / 2, clientY: y + height / 2, pointerType: "mouse", isPrimary: true, detail: 1 };
  for (const type of types) {
    const Kind = type.startsWith("pointer") ? view.PointerEvent : view.MouseEvent;
    const how = { bubbles: !type.endsWith("enter"), cancelable: true, composed: true, buttons: Number(type.endsWith("down")) };
    shared.dispatching = type === "click" && element;
    element.dispatchEvent(new Kind(type, { ...where, ...how }));
    shared.dispatching = false;
    if (type === "mousedown") element.focus?.({ preventScroll: true });
  }
}

function announce(element, ...types) {
  for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

// `effect` is what the browser would do while the key is down, unless the page forbids it.
function press(element, key, keyCode, effect) {
  const send = (type) => {
    const codes = { key, code: key, keyCode, which: keyCode, charCode: type === "keypress" ? keyCode : 0 };
    return element.dispatchEvent(new KeyboardEvent(type, { ...codes, bubbles: true, cancelable: true, composed: true }));
  };
  if (send("keydown") && effect && send("keypress")) effect();
  send("keyup");
}

function fill(field, value) {
  field.focus({ preventScroll: true });
  // Through the prototype, since React takes a value that is set on the element itself for its own.
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, value);
  announce(field, "input");
  press(field, value.at(-1) ?? "", value.toUpperCase().charCodeAt(value.length - 1), () => {});
}

function completeChoices(form) {
  for (const element of form?.elements ?? []) {
    if (!element.validity?.valueMissing) continue;
    if (element.localName === "select") choose(element, [...element.options].findIndex((option) => option.value));
    else if (/checkbox|radio/.test(element.type)) element.click();
  }
}

function choose(list, option) {
  list.selectedIndex = option;
  announce(list, "input", "change");
}

// `values` has the text for each of the control's fields, or null to leave one as it is.
async function act(number, values) {
  const { element, action, option, fields } = offered[number];
  const deadline = realNow() + LONGEST_RUN;
  for (const [index, field] of fields.entries()) {
    if (values[index] === null) continue;
    fill(field, values[index]);
    await run(false, deadline); // The page may take in what was typed only a moment later.
    if (field !== element) announce(field, "change");
  }
  if (fields.length) completeChoices(element.form);
  if (action === "type") {
    press(element, "Enter", 13, () => {
      if (element.value) announce(element, "change");
      if (element.localName === "input" && element.isConnected) element.form?.requestSubmit();
    });
  } else if (action === "choose") {
    choose(element, option);
  } else if (action === "scroll") {
    scrolled = element === document.documentElement ? document.scrollingElement : element;
  } else {
    point(element, POINTER_EVENTS[action]);
    if (action === "click" && element.matches(CLOSED_BRANCH)) await unfold(element);
  }
}

// In many trees a click only selects. The arrow key is the one way to open a branch that they all share.
async function unfold(branch) {
  await run(false);
  if (branch.matches(CLOSED_BRANCH)) press(branch, "ArrowRight", 39);
}

function clickMore(selector) {
  const element = select(document, selector).find((one) => one.checkVisibility() && !one.matches(DISABLED));
  if (element) point(element, PRESS);
  return Boolean(element);
}
