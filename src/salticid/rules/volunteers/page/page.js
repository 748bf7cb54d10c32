// What the volunteer sees. Nothing is computed until the button is pressed.

import { Shift } from "./shift.js";

const ENDINGS = {
  done: "The search is finished. Thank you!",
  stopped: "Stopped. Your browser is doing nothing for this search.",
  wrong: "An answer from this browser was wrong, so its work was set aside.",
  slow: "This browser took too long to answer, so its work went to others.",
  full: "There are enough volunteers for now. Thank you!",
  broken: "This browser cannot run the search. A newer one may.",
  over: "This search has finished, or its server is out of reach. Thank you! Reload the page to look for another.",
  gone: "The server no longer answers. The search may have finished.",
};
const RULES_SHOWN = 200;

const element = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");

let shift;
let earlierCredit = 0;
let credit = 0;

function setState(state, message) {
  document.body.dataset.state = state;
  element("status").textContent = message;
  element("start").disabled = element("cores").disabled = state !== "ready";
  element("stop").disabled = state !== "working";
}

function show(reply) {
  credit = reply.credit;
  const done = reply.end === "done" ? reply.known : reply.done;
  element("credit").textContent = count(earlierCredit + credit);
  element("volunteers").textContent = count(reply.volunteers);
  element("texts").textContent = `${count(done)} of ${count(reply.known)}`;
  Object.assign(element("progress"), { max: reply.known || 1, value: done });
  const message = reply.texts.length ? "Reading…" : "Waiting for more text…";
  if (element("status").textContent !== message) element("status").textContent = message;
}

/** The search that the server has now, as JSON, or null if it has none. */
const currentJob = () =>
  fetch("job")
    .then((response) => (response.ok ? response.text() : null))
    .catch(() => null);

/** Gives the reason why it ended. The page may have been open for longer than the search that it shows lasted. */
async function work(job) {
  setState("starting", "Starting…");
  if ((await currentJob()) !== job) return "over";
  earlierCredit += credit;
  credit = 0;
  shift = new Shift(JSON.parse(job), Number(element("cores").value));
  setState("working", "Starting…");
  element("stop").focus();
  const end = await shift.run(show);
  // A worker whose script cannot be fetched fails just as one that cannot be run.
  return end === "broken" && !(await currentJob()) ? "gone" : end;
}

async function start(job) {
  const end = await work(job);
  setState(["done", "wrong", "broken"].includes(end) ? end : "ready", ENDINGS[end] ?? ENDINGS.gone);
}

async function prepare() {
  const job = await currentJob();
  const { written } = JSON.parse(job).rules;
  const more = written.length > RULES_SHOWN ? [`… and ${count(written.length - RULES_SHOWN)} more`] : [];
  element("rules").textContent = [...written.slice(0, RULES_SHOWN), ...more].join("\n");
  const cores = Math.min(navigator.hardwareConcurrency || 1, 8);
  for (let n = 1; n <= cores; n++) element("cores").add(new Option(n === 1 ? "1 core" : `${n} cores`, n));
  element("start").onclick = () => start(job);
  element("stop").onclick = () => shift.stop();
  addEventListener("pagehide", () => shift?.stop());
  setState("ready", "Nothing runs until you press Start.");
}

prepare().catch(() => setState("gone", ENDINGS.gone));
