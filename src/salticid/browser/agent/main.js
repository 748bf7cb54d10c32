// The files of this folder are joined inside one function, of which this is the end. Its argument is `isSeen`.

const shared = window === top ? createShared() : attempt(() => parent.__salticid.shared);
if (!shared) return; // A frame of another origin, which is not read.

hookListeners();
hookWork();
hookExits();
hookClock();
hookSockets();
if (!isSeen) hidePage();
// A reset must forget this too. A page that reloads itself keeps it.
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
if (window === top && !isReload) attempt(() => sessionStorage.clear());

const stringify = JSON.stringify;
const commands = {
  run,
  paint,
  look,
  async act(control, values, targets) {
    await act(control, values);
    return (await run(false)) === "calm" ? look(targets) : "busy";
  },
  lookForWays,
  destinations,
  laterDestinations,
  click,
  postedForm: () => shared.posts.pop(),
  address: () => withoutAnchor(location),
  hearSockets,
  clickMore,
  scrollOn,
  keepRows,
  wholePage,
  countElements: () => [...elementsUnder(document.documentElement)].length,
  edits: () => shared.edits,
  formsRead: () => shared.formsRead,
};

// Old libraries give arrays a `toJSON` that writes them as strings, and text may hold half a surrogate pair.
function jsonOf(value) {
  const { toJSON } = Array.prototype;
  delete Array.prototype.toJSON;
  const json = stringify(value ?? null).replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length > 2 ? "\ufffd" : found));
  if (toJSON) Array.prototype.toJSON = toJSON;
  return json;
}

// Gives the command's result, what the page has done with its sockets, and each address that it has tried to go to.
async function call(name, args) {
  const reply = [jsonOf(await commands[name](...args)), jsonOf(shared.socketCalls.splice(0)), ...shared.departures];
  shared.departures.clear();
  return reply;
}

Object.defineProperty(window, "__salticid", { value: { shared, call } });
