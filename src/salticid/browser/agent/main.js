// The files of this folder are joined inside one function, of which this is the end.

const shared = window === top ? createShared() : attempt(() => parent.__salticid.shared);
if (!shared) return; // A frame of another origin, which is not read.

hookListeners();
hookWork();
hookExits();
hookClock();
hidePage();
if (window === top && performance.getEntriesByType("navigation")[0]?.type !== "reload") attempt(() => sessionStorage.clear());

const stringify = JSON.stringify;
const commands = {
  run,
  look,
  act: (...args) => act(...args).then(() => run(false)),
  destinations,
  clickMore,
  scrollOn,
  keepRows,
  wholePage,
  length: () => [...elementsUnder(document.documentElement)].length,
  edits: () => shared.edits,
  departures: () => [...shared.departures].filter((url) => shared.departures.delete(url)),
};

// Old libraries give arrays a `toJSON` that writes them as strings, and text may hold half a surrogate pair.
async function call(name, args) {
  const result = await commands[name](...args);
  const { toJSON } = Array.prototype;
  delete Array.prototype.toJSON;
  const json = stringify(result ?? null).replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length > 2 ? "\ufffd" : found));
  if (toJSON) Array.prototype.toJSON = toJSON;
  return json;
}

Object.defineProperty(window, "__salticid", { value: { shared, call } });
