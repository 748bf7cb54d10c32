// The JSON API, and the addresses of screens.

/** An address with a query. Empty values are left out, and a list repeats its name. */
export function to(path, values = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values))
    for (const one of [value].flat()) if (one || one === 0) query.append(name, one);
  return query.size ? `${path}?${query}` : path;
}

/** This screen, with some of its parameters changed. It starts at the top of its list again. */
export function here(changes) {
  const query = new URLSearchParams(location.search);
  const now = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
  return to(location.pathname, { ...now, offset: null, ...changes });
}

export function go(address) {
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  dispatchEvent(new Event("navigated"));
}

export const again = () => go(location.pathname + location.search);

async function request(address, options) {
  const headers = { "Salticid-Spelling": "labels", ...options?.headers }; // So that messages use this page's words.
  const response = await fetch(address, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError"
      ? error
      : new Error("The server does not answer. Is salticid serve still running?");
  });
  if (response.ok) return response;
  const { error, ...details } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(error), details, { status: response.status });
}

export const get = async (name, values, signal) => (await request(to(`/api/${name}`, values), { signal })).json();

function withBody(method, body, signal) {
  return { method, signal, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
}

export async function send(method, name, body = {}) {
  const answer = await (await request(`/api/${name}`, withBody(method, body))).json();
  dispatchEvent(new Event("sent"));
  return answer;
}

/** The rows of an answer in JSON Lines, in batches as they arrive. */
export async function* stream(name, body, signal) {
  const response = await request(`/api/${name}`, withBody("POST", body, signal));
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done;) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield lines.map((line) => JSON.parse(line));
  }
}

/** Have the browser save a file, unless the server refuses it. */
export async function download(address) {
  await request(address, { method: "HEAD" }).catch(() => request(address)); // Only a body can say why.
  Object.assign(document.createElement("a"), { href: address, download: "" }).click();
}
