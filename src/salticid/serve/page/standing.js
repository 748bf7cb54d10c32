// The top of the overview: how the last run ended, what came of it, and what can be done next.

import { again, send, to } from "./api.js";
import { h } from "./dom.js";
import { address, capital, number, plural } from "./format.js";
import { action } from "./forms.js";
import { PAGE_SIZE, badge, facts, heading, problem } from "./parts.js";
import { linked, remedy } from "./remedies.js";

const MOST_SEEDS = 3;
const ENDINGS = {
  done: ["Done", "good"],
  unreachable: ["Done, but for some hosts", "warning"],
  interrupted: ["Paused", "plain"],
  killed: ["Cut off", "warning"],
  error: ["Stopped by an error", "failed"],
  imported: ["Imported", "good"],
  "max-pages": ["At its limit of pages", "plain"],
  "max-time": ["At its limit of time", "plain"],
  "max-events": ["At its limit of clicks", "plain"],
  "stop-below": ["Little is left on the topic", "plain"],
};
// The endings from which a crawl goes on only with another option.
const LIMITS = {
  "max-pages": "raise “Most pages”",
  "max-events": "raise “Most clicks”",
  "stop-below": "lower “Stop below this harvest”",
};

const isEmpty = (status) => !status.pages && ["done", "unreachable"].includes(status.stop_reason);
// One whose page is stored is no wrong address. If its site fails later, the refresh tells of that.
const troubled = ({ items }) =>
  items.filter(({ reason, has_page }) => !has_page && reason && reason !== "page-limit");

/** `outcome` is where a button says why it failed. */
export function standing(now, outcome) {
  const { run, seeds } = now;
  const state = run.running
    ? h("span.badge.live", run.can_pause && run.kind === "refresh" ? "Refreshing" : "Running")
    : badge(...ending(now));
  const starts = seeds.items.slice(0, 2).map(({ url }) => address(url));
  const about = facts(
    starts.join(", ") + (seeds.total > 2 ? `, and ${number(seeds.total - 2)} more` : ""),
    run.options.topic && `On “${run.options.topic}”`,
  );
  return [heading("Overview", [state, about], actions(now, outcome)), !run.running && results(now)];
}

/** It is green only if nothing that was asked for has failed. */
function ending({ run, status, seeds }) {
  const { stop_reason, refresh } = status;
  if (refresh?.failed) return ["Refresh failed", "failed"];
  if (isEmpty(status)) return [refresh?.removed ? "All pages are gone" : "Nothing stored", "failed"];
  if (stop_reason === "done" && run.error) return ["Failed", "failed"];
  if (stop_reason === "done" && refresh?.unanswered) return ["Done, but for some pages", "warning"];
  if (stop_reason === "done" && troubled(seeds).length) return ["Done, but for some addresses", "warning"];
  return ENDINGS[stop_reason] ?? [stop_reason ?? "Starting"];
}

function actions({ run, status, seeds }, outcome) {
  const order = (selector, label, name, body, more) =>
    action(selector, label, outcome, () => send("POST", name, body).then(again), more);
  // Pause and Resume share an id, so that the focus passes from one to the other.
  if (run.can_pause) return order("button.primary", "Pause", "pause", {}, { id: "run" });
  if (run.running) return h("span.muted", "Started elsewhere, and stopped there");
  const { stop_reason, refresh } = status;
  const needsForm = stop_reason in LIMITS || isEmpty(status);
  const isOver = refresh ? refresh.finished : stop_reason in LIMITS || ["done", "imported"].includes(stop_reason);
  const resumed = refresh ? ["refresh", { all: refresh.all }] : ["crawl", {}];
  const label = stop_reason === "unreachable" ? "Try again" : "Resume";
  return [
    (status.pages > 0 || refresh) && [
      order("button", "Refresh", "refresh", {}, { title: "Revisit the pages that are due" }),
      order("button", "Refresh all", "refresh", { all: true }, { title: "Revisit every page", id: "refresh-all" }),
    ],
    h(needsForm ? "a.button.primary" : "a.button", { href: "/crawl" }, "Change or extend"),
    !isOver &&
      (refresh || seeds.total > 0) &&
      order(needsForm ? "button" : "button.primary", label, ...resumed, { id: "run" }),
  ];
}

function results({ run, status, seeds }) {
  const { stop_reason, refresh } = status;
  const troubles = refresh?.failed ? [] : troubled(seeds);
  const [named, others] = [troubles.slice(0, MOST_SEEDS), troubles.slice(MOST_SEEDS)];
  const toField = (seed, text) => h("a", { href: fieldOf(seeds.items.indexOf(seed)) }, text);
  const isSaid = refresh?.failed || (isEmpty(status) && troubles.length > 0);
  const waiting = status.queued > 0 && `Still to fetch: ${plural(status.queued, "URL")}. `;
  return [
    run.error && !isSaid && problem({ message: run.error }),
    (refresh?.pages_before > 0 || refresh?.added > 0) && refreshed(refresh, status.unreachable_hosts[0]),
    named.map((seed) => trouble(seed, toField(seed, "Correct or remove this address"))),
    others.length > 0 &&
      notice("failed", `${number(others.length)} more of the addresses gave no page. `, toField(others[0], "See why")),
    stop_reason in LIMITS && notice("plain", waiting, remedy(`to go on, ${LIMITS[stop_reason]}`)),
  ];
}

const notice = (tone, ...content) => h("p.notice", { "data-tone": tone, role: "status" }, content);

/** The form lists the seeds a page at a time. */
const fieldOf = (index) =>
  to("/crawl", { offset: index - (index % PAGE_SIZE) || null, field: `seed-${index % PAGE_SIZE}` });

function trouble({ url, explanation, remedy: advice }, correct) {
  return notice("failed", h("b", h("bdi", address(url))), `: ${capital(explanation)}. `, remedy(advice), " ", correct);
}

function refreshed({ pages_before, checked, unanswered, changed, added, removed, finished, failed, all }, host) {
  const share = `${number(checked)} of ${plural(pages_before, "page")}`;
  const why = host ? ` ${host.host}: ${host.detail}.` : linked(" “Errors and skips” says why.");
  if (failed) return notice("failed", `Checked ${share}. What was stored stands.`, why);
  const found = Object.entries({ changed, added, removed }).map(([kind, count]) => `${number(count)} ${kind}`);
  const left = pages_before - checked - unanswered;
  return notice(
    unanswered || host ? "warning" : finished ? "good" : "plain",
    `Checked ${share}${finished ? "" : " so far"}: ${found.join(", ")}.`,
    changed + added + removed > 0 && [" ", h("a", { href: "/changes" }, "See the changes"), "."],
    unanswered > 0 && [` ${plural(unanswered, "page")} could not be checked.`, why],
    finished && left > 0 && !all && linked(` “Refresh all” also checks the other ${number(left)}.`),
  );
}
