// The frame around the screens. A screen is a module in screens/, which turns an address into elements.

import { get, go, to } from "./api.js";
import { fill, h, icon, refill } from "./dom.js";
import { percent } from "./format.js";
import { heading, problem } from "./parts.js";
import { reveal } from "./remedies.js";

const MENU = ["overview", "pages", "search", "trends", "rules", "learned", "changes", "library", "export"];
const UNDER = {
  crawl: "overview",
  urls: "overview",
  broken: "overview",
  missing: "overview",
  page: "pages",
  thread: "learned",
  app: "learned",
  entry: "library",
  trash: "library",
};
const BEAT = 1000; // Milliseconds between looks at how the crawl stands.
const FIELDS = "input, textarea, select";

const [main, menu, banner, quick] = ["main", "nav", "#banner", "#quick input"].map((css) =>
  document.querySelector(css),
);
let visit, run, isRunStale;

/** What a screen is given. It ends when another screen is asked for. */
class Visit {
  query = new URLSearchParams(location.search);
  values = Object.fromEntries(this.query);
  ending = new AbortController();
  signal = this.ending.signal;
  isBehind = false; // Something that it shows came from an index that was still being made.
  onBeat = null; // A screen that is live sets this.

  get run() {
    return run;
  }

  async get(name, values) {
    const answer = await get(name, values, this.signal);
    this.isBehind ||= answer.is_current === false;
    return answer;
  }
}

/** Show the screen of the present address. If `isQuiet`, the focus and the scrolling stay. */
async function show(isQuiet = false) {
  visit?.ending.abort();
  const own = (visit = new Visit());
  main.ariaBusy = "true";
  let name = location.pathname.slice(1) || "overview";
  let content;
  try {
    if (!run?.is_crawl || isRunStale) noteRun(await get("run"));
    if (!run.is_crawl) name = "crawl";
    content = await (await import(`./screens/${name}.js`)).default(own);
  } catch (error) {
    content = [heading("This cannot be shown"), problem(error)];
  }
  if (own !== visit) return;
  const isSameScreen = main.dataset.screen === name;
  const keptFocus = refill(main, content) && isSameScreen;
  main.dataset.screen = name;
  main.ariaBusy = "false";
  document.title = [main.querySelector("h1")?.textContent, run?.folder, "Salticid"].filter(Boolean).join(" · ");
  for (const link of menu.children) link.ariaCurrent = link.dataset.screen === (UNDER[name] ?? name) ? "page" : null;
  if (isQuiet) return;
  menu.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  const found = main.querySelector("[data-found]");
  if (!keptFocus) (found ?? main.querySelector("[data-first]") ?? main).focus({ preventScroll: true });
  if (history.state || !keptFocus) scrollTo(0, history.state?.scroll ?? 0);
  if (found && !history.state && !keptFocus) bringIntoView(found);
  if (own.values.field && !keptFocus) reveal(own.values.field);
}

/** It may be in a box that scrolls. If it is on the first screenful, the heading stays in view too. */
function bringIntoView(element) {
  element.scrollIntoView({ block: "center" });
  if (scrollY + element.getBoundingClientRect().bottom < 0.8 * innerHeight) scrollTo(0, 0);
}

function noteRun(now) {
  [run, isRunStale] = [now, false];
  document.body.classList.toggle("fresh", !run.is_crawl);
  fill(document.querySelector("#folder"), run.folder);
  fill(document.querySelector("#pulse"), run.running && h("span.badge.live", "Running"));
  const work = run.indexing.map(({ name, done, total }) => (done ? `${name} (${percent(done / total)})` : name));
  say(work.length > 0 && `Indexing ${work.join(", ")}. Until that is done, some lists are incomplete.`);
}

function say(message) {
  banner.hidden = !message;
  if (message && banner.textContent !== message) fill(banner, message);
}

async function beat() {
  const own = visit;
  try {
    if (document.hidden || main.ariaBusy === "true") return;
    const wasIndexing = run?.indexing.length;
    noteRun(await get("run"));
    if (own !== visit) return;
    const isTyping = main.contains(document.activeElement) && document.activeElement.matches(FIELDS);
    const mayHaveCaughtUp = !run.running && (!run.indexing.length || run.indexing.length < wasIndexing);
    if (own.onBeat) await own.onBeat();
    else if (own.isBehind && mayHaveCaughtUp && !isTyping) await show(true);
  } catch (error) {
    if (error.name !== "AbortError") say(error.message);
  } finally {
    setTimeout(beat, BEAT);
  }
}

function leave(address) {
  history.replaceState({ scroll: scrollY }, "");
  if (address === location.pathname + location.search) history.replaceState(null, "");
  go(address);
}

addEventListener("navigated", () => show());
addEventListener("sent", () => (isRunStale = true));
addEventListener("popstate", () => show());
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  const address = link.getAttribute("href");
  if (!/^(#main|\/[a-z]*(\?.*)?)$/s.test(address)) return;
  event.preventDefault();
  if (address === "#main") main.focus();
  else leave(address);
});
// A form with an action only leads to an address, so what it asks can be bookmarked.
addEventListener("submit", (event) => {
  event.preventDefault();
  const [data, path] = [new FormData(event.target), event.target.getAttribute("action")];
  if (path) leave(to(path, Object.fromEntries([...data.keys()].map((name) => [name, data.getAll(name)]))));
  if (event.target === quick.form) quick.value = "";
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches(FIELDS)) return;
  event.preventDefault();
  quick.focus();
});

const root = document.documentElement;
root.style.colorScheme = localStorage.theme ?? "";
fill(document.querySelector("#theme"), icon("theme")).addEventListener("click", () => {
  const unusual = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  root.style.colorScheme = localStorage.theme = root.style.colorScheme ? "" : unusual;
});

const item = (name) => h("a", { href: name === "overview" ? "/" : `/${name}`, "data-screen": name }, icon(name), name);
fill(menu, MENU.map(item));
history.scrollRestoration = "manual";
await show();
setTimeout(beat, BEAT);
