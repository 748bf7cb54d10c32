// The page as it is shown: through shadow roots, their slots, and frames of the same origin.

const UNSHOWN = new Set(["script", "style", "noscript", "template", "head"]);
const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
const STATE_NAME =
  /^(?:is|has|ng|js)-|active|select|current|open|clos|show|hid|visible|collaps|expand|disabled|check|focus|hover|^(?:odd|even|in|on|off|first|last|done|completed)$|\d/i;

const isFrame = (node) => node.localName === "iframe" || node.localName === "frame";
const shadowOf = (element) => shared.shadows.get(element) ?? element.shadowRoot;
const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const withoutTimes = (text) => text.replace(/\d+:[\d:.]+/g, "");

function attempt(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

function select(root, selector) {
  try {
    return [].slice.call(root.querySelectorAll(selector)); // A polyfill's list may not be iterable.
  } catch {
    return []; // It came from the page or from a person, and may be no selector at all.
  }
}

function childrenOf(node) {
  if (isFrame(node)) return node.contentDocument?.body ? [node.contentDocument.body] : [];
  if (node.localName === "slot" && node.assignedNodes().length) return node.assignedNodes();
  return (shadowOf(node) ?? node).childNodes;
}

function* elementsUnder(root) {
  for (const stack = [root]; stack.length; ) {
    const element = stack.pop();
    yield element;
    const children = childrenOf(element);
    for (let i = children.length; i--; ) if (children[i].nodeType === Node.ELEMENT_NODE) stack.push(children[i]);
  }
}

function hash(text, seed = 0) {
  let value = seed ^ 0x811c9dc5;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
  return value >>> 0;
}

// The first class that does not come and go with the element's state.
const kindOf = (element) => [...element.classList].find((name) => !STATE_NAME.test(name)) ?? "";

const escapeHtml = (text) => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

const cssOf = (sheet) => attempt(() => [...sheet.cssRules].map((rule) => rule.cssText).join("\n")) ?? "";
const rawText = (text) => text.replaceAll("</", "<\\/");

// Libraries that write CSS in JavaScript put their rules into an empty element's sheet, or have the document adopt one.
const rawContentOf = (node) => (node.sheet && !node.textContent.trim() ? cssOf(node.sheet) : node.textContent);
const adoptedStyles = () =>
  document.adoptedStyleSheets.map((one) => (one === hidingSheet ? "" : `<style>${rawText(cssOf(one))}</style>`)).join("");

// HTML that shows the same without scripts. `contents` may give an element's inner HTML in place of its own.
function serialise(node, contents = () => null) {
  if (node.nodeType === Node.TEXT_NODE) return escapeHtml(node.data);
  if (node.nodeType !== Node.ELEMENT_NODE) return "";
  let tag = node.localName;
  const isRaw = tag === "style" || (tag === "script" && node.type === "application/ld+json");
  const isShadowStyle = tag === "style" && node.getRootNode() !== document;
  if (isShadowStyle || tag === "base" || (!isRaw && tag !== "head" && UNSHOWN.has(tag))) return "";
  if (tag === "meta" && (node.hasAttribute("charset") || /content-type/i.test(node.httpEquiv))) return "";
  let attributes = "";
  for (const { name, value } of node.attributes) {
    // A frame has its own base, and a script may have changed that of the page.
    const isAddress = /^(?:href|src|action|poster)$/.test(name) && value && !/^#(?![/!])/.test(value);
    const shown = isAddress && URL.canParse(value, node.baseURI) ? withoutAnchor(new URL(value, node.baseURI)) : value;
    const isSecret = name === "value" && node.type === "password"; // Some frameworks copy what is typed to here.
    if (!isSecret && /^(?!on|srcdoc)[\w:-]+$/.test(name)) attributes += ` ${name}="${escapeHtml(shown)}"`;
  }
  if (VOID.has(tag)) return `<${tag}${attributes}>`;
  const children = [...childrenOf(node)];
  const isInlined = (isFrame(node) && children.length) || (tag === "body" && node.ownerDocument !== document);
  if (isInlined || tag === "frameset") [tag, attributes] = ["div", ""];
  const inner = isRaw
    ? rawText(rawContentOf(node))
    : (contents(node) ?? children.map((child) => serialise(child, contents)).join(""));
  const whole = tag === "head" ? `<meta charset="utf-8">${inner}${adoptedStyles()}` : inner;
  return `<${tag}${attributes}>${whole}</${tag}>`;
}
