// What the page does while it runs, noted as it happens. This runs in every frame, before any of the page's scripts.

// These come first of all, since a page may give any of the names to something of its own.
const { CSSStyleSheet, Event, KeyboardEvent, Map, MutationObserver, Node, Promise, Set, URL, URLSearchParams } = window;

// One object for the page and all its frames of the same origin.
function createShared() {
  return {
    listeners: new WeakMap(), // For each target, the functions for each type of event.
    shadows: new WeakMap(), // Closed ones too.
    asked: new Set(), // Selectors that handlers have tested an event's target against.
    departures: new Set(), // Addresses that the page has tried to go to.
    posts: [], // Forms that it has tried to send by POST.
    formsRead: 0, // Counts the times that a form's fields were gathered to be sent.
    sockets: [], // For each WebSocket, the function that tells it what has happened.
    socketCalls: [], // What the page has done with them, and the crawler has not yet heard.
    requests: 0, // Counts the calls for data.
    promises: new Set(), // Work that goes on outside the page's own thread.
    timers: new Map(),
    lastTimer: 0,
    skew: 0, // How far the page's clock has been moved on, in milliseconds.
    chain: null, // Of the timer that is running.
    stirs: 0, // Counts every sign of work,
    changes: 0, // every change to the DOM,
    edits: 0, // and the changes to its nodes and text.
    writings: 0, // Changes that bring content, while `holding`.
    watchesAnimations: false,
    watchesLayout: false,
    hasScrolled: false, // Since the browser last drew.
    watchesScrolling: false,
    dispatching: false, // Or the element that we are clicking.
    holding: false, // No call for data may go ahead, and no navigation, even within the document.
  };
}

function wrap(owner, name, wrapper) {
  const original = owner?.[name];
  if (original) owner[name] = new Proxy(original, { apply: wrapper });
}

// More than a word or two, such as a button's new label or "Copied".
function writesContent({ type, target, addedNodes }) {
  const isContent = (node) => node.textContent.length > 40 || node.matches?.("li, tr, article, a[href], script[src], :has(li, tr, a[href])");
  const nodes = type === "characterData" ? [target] : [...addedNodes];
  return nodes.some(isContent) || nodes.filter((node) => node.childElementCount || node.matches?.("p, div")).length > 1;
}

function watchChanges(root) {
  new MutationObserver((records) => {
    shared.stirs++;
    shared.changes++;
    if (shared.holding) shared.writings += records.some(writesContent);
    shared.edits += records.some((record) => record.type !== "attributes");
  }).observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
}

function track(promise) {
  const forget = () => (shared.stirs++, shared.promises.delete(settled));
  const settled = Promise.resolve(promise).then(forget, forget);
  shared.promises.add(settled);
  return promise;
}

function hookListeners() {
  wrap(EventTarget.prototype, "addEventListener", (add, target, [type, listener, ...rest]) => {
    target ??= window;
    if (!shared.listeners.has(target)) shared.listeners.set(target, new Map());
    const types = shared.listeners.get(target);
    types.set(type, (types.get(type) ?? new Set()).add(listener));
    shared.watchesScrolling ||= type === "scroll" || type === "wheel";
    shared.watchesAnimations ||= /(?:transition|animation)end$/i.test(type);
    return add.call(target, type, listener, ...rest);
  });
  wrap(EventTarget.prototype, "removeEventListener", (remove, target, args) => {
    shared.listeners.get(target ?? window)?.get(args[0])?.delete(args[1]);
    return remove.apply(target ?? window, args);
  });
  for (const name of ["closest", "matches"]) {
    wrap(Element.prototype, name, (test, element, args) => {
      if (element === shared.dispatching) shared.asked.add(String(args[0]));
      return test.apply(element, args);
    });
  }
}

function hookWork() {
  watchChanges(document);
  wrap(Element.prototype, "attachShadow", (attach, host, args) => {
    const root = attach.apply(host, args);
    shared.shadows.set(host, root);
    watchChanges(root);
    return root;
  });
  const stir = (call, target, args) => (shared.stirs++, call.apply(target, args));
  wrap(MessagePort.prototype, "postMessage", stir);
  wrap(window, "postMessage", stir);
  const request = (call, target, args) => (shared.requests++, shared.holding ? new Promise(() => {}) : call.apply(target, args));
  wrap(window, "fetch", request);
  wrap(XMLHttpRequest.prototype, "send", request);

  const promising = [
    [Response.prototype, "json", "text", "arrayBuffer", "blob"],
    [Blob.prototype, "text", "arrayBuffer"],
    [ReadableStreamDefaultReader.prototype, "read"],
    [WebAssembly, "instantiate", "instantiateStreaming", "compile"],
    [window.SubtleCrypto?.prototype, "digest", "decrypt", "importKey"],
    [window.Scheduler?.prototype, "postTask", "yield"],
  ];
  for (const [owner, ...names] of promising) {
    for (const name of names) wrap(owner, name, (call, target, args) => track(call.apply(target, args)));
  }
  const until = (target, ...types) =>
    track(new Promise((done) => types.forEach((type) => target.addEventListener(type, done, { once: true }))));
  const ending = (...types) => (call, target, args) => {
    const result = call.apply(target, args);
    until(result ?? target, ...types);
    return result;
  };
  wrap(IDBFactory.prototype, "open", ending("success", "error"));
  wrap(IDBDatabase.prototype, "transaction", ending("complete", "abort"));
  wrap(Worker.prototype, "postMessage", ending("message", "error"));

  for (const observer of [IntersectionObserver, ResizeObserver]) {
    wrap(observer.prototype, "observe", (observe, target, args) => {
      shared.watchesLayout = true;
      shared.watchesScrolling ||= observer === IntersectionObserver;
      return observe.apply(target, args);
    });
  }
}

// Nobody looks at the pixels, and drawing them takes as long as all the rest.
const hidingSheet = new CSSStyleSheet();
function hidePage() {
  hidingSheet.replaceSync(":root { opacity: 0 !important }");
  document.adoptedStyleSheets.push(hidingSheet);
}

// Nothing may open a window or wait for a person. The answer to any question is no.
function hookExits() {
  window.open = (address) => {
    if (address && URL.canParse(address, document.baseURI)) shared.departures.add(new URL(address, document.baseURI).href);
    return null;
  };
  window.alert = window.print = window.close = () => {};
  window.confirm = () => false;
  window.prompt = () => null;
  window.addEventListener("formdata", () => shared.formsRead++, true);
  window.navigation?.addEventListener("navigate", (event) => {
    if (event.formData) {
      const fields = [...event.formData].filter(([, value]) => typeof value === "string");
      shared.posts.splice(0, 1, { url: event.destination.url, fields, encoding: document.characterSet });
    }
    if (!shared.holding) return;
    if (!event.formData && !event.downloadRequest) shared.departures.add(event.destination.url);
    event.preventDefault();
  });
  // A service worker would answer requests in our place.
  wrap(window.ServiceWorkerContainer?.prototype, "register", async () => {});
  // WebRTC would reach the network by itself, past the crawler's rules.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;
}
