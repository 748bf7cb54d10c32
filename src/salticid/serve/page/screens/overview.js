// How the crawl stands, kept live.

import { to } from "../api.js";
import { chart } from "../chart.js";
import { fill, h, refill } from "../dom.js";
import { moment, number, percent, plural } from "../format.js";
import { GAPS, reasonTable } from "../gaps.js";
import { bar, card, empty, facts, problem, table } from "../parts.js";
import { linked } from "../remedies.js";
import { standing } from "../standing.js";
import { TILES, treemap } from "../treemap.js";

const ROWS = 6;
const MOST_SEEDS = 1000;

export default async function (visit) {
  const outcome = h("div.outcome");
  const parts = [
    live(
      ({ status, seeds, run: { rate, checked, indexing, notices, ...steady } }) => [
        steady,
        seeds,
        !steady.running && status,
      ],
      (now) => standing(now, outcome),
    ),
    live(({ status, run }) => [status, run.rate, run.checked], figures),
    live(({ harvest }) => harvest, growth),
    live(({ map }) => map, siteMap),
    live(({ reasons }) => reasons, leftOut),
    live(({ hosts, status }) => [hosts, status.unreachable_hosts], hostList),
    live(({ run }) => run.notices, notices),
  ];
  let seen, seeds;

  /** The counts and the controls must work also when an index cannot be made. */
  function without(error) {
    if (error.status !== 409) throw error;
    fill(outcome, problem(error));
    return { items: [], total: 0 };
  }

  const ask = (name, limit) => visit.get(name, { limit }).catch(without);
  const details = () => Promise.all([ask("harvest"), ask("map", TILES), ask("reasons", ROWS), ask("hosts", ROWS)]);

  /** While nothing runs, the details are asked for again only if the status has changed. */
  async function update() {
    const isMoving = !seen || visit.isBehind || visit.run.running;
    visit.isBehind = false;
    const [status, early] = await Promise.all([visit.get("status"), isMoving && details()]);
    const edition = JSON.stringify([status, visit.run]);
    if (!isMoving && edition === seen) return;
    const [harvest, map, reasons, hosts] = early || (await details());
    if (!seeds || !visit.run.running) seeds = await visit.get("seeds", { limit: MOST_SEEDS });
    for (const part of parts) part.update({ run: visit.run, status, seeds, harvest, map, reasons, hosts });
    seen = edition;
  }

  await update();
  visit.onBeat = update;
  const [head, counts, ...cards] = parts.map((part) => part.element);
  return [head, outcome, counts, h("div.columns", cards.slice(0, 4)), cards[4]];
}

/** A part that is drawn again only when what it shows has changed. */
function live(shows, draw) {
  const element = h("div.part");
  let shown;

  function update(now) {
    const wanted = JSON.stringify(shows(now));
    if (wanted !== shown) refill(element, draw(now));
    shown = wanted;
  }

  return { element, update };
}

function figures({ status, run }) {
  const figure = (label, value, note) => h("div", h("dt", label), h("dd", value), h("dd.muted", note));
  const urls = (count) => (count ? h("a", { href: "/urls" }, "See why") : "URLs");
  const known = status.pages + status.queued;
  const goal = Math.min(known, run.options.max_pages ?? Infinity);
  const isRefreshing = run.can_pause && run.kind === "refresh";
  return h(
    "section.card.figures",
    h(
      "dl",
      figure("Pages", number(status.pages), isRefreshing ? `${number(run.checked)} checked` : "stored"),
      figure("Queued", number(status.queued), "to fetch"),
      figure("Requests", number(status.requests), run.running ? `${number(run.rate)} a second` : "in all"),
      figure("Failed", number(status.failed), urls(status.failed)),
      figure("Skipped", number(status.skipped), urls(status.skipped)),
      status.harvest != null && figure("Harvest", percent(status.harvest), `${number(status.relevant)} on the topic`),
      status.resets > 0 && figure("States", number(status.states), `from ${plural(status.events, "event")}`),
      status.untried > 0 && figure("Not tried", number(status.untried), "controls"),
    ),
    status.pages < goal &&
      h("progress", { value: status.pages, max: goal, "aria-label": "Pages stored, of those known" }),
  );
}

const nothing = (answer, text) => empty(answer.is_current === false ? "Catching up with the crawl…" : text);

function growth({ harvest }) {
  const { items } = harvest;
  if (!items.length) return card("Harvest", null, nothing(harvest, "No requests yet"));
  const points = [{ requests: 0, pages: 0, relevant: 0 }, ...items];
  const series = [{ name: "Pages", values: points.map((point) => point.pages) }];
  if (items[0].relevant != null) series.push({ name: "On the topic", values: points.map((point) => point.relevant) });
  const labels = points.map(({ requests, at }) =>
    at ? `${plural(requests, "request")}, by ${moment(at)}` : "The start",
  );
  const xs = points.map((point) => point.requests);
  return card(
    "Harvest",
    "by requests made",
    chart({ title: "Pages by requests made", series, labels, xs, height: 220 }),
  );
}

function siteMap({ map }) {
  if (!map.pages) return card("Site map", null, nothing(map, "No pages yet"));
  return card("Site map", h("a", { href: "/pages" }, "All pages"), treemap(map, 250));
}

function leftOut({ reasons }) {
  const links = Object.entries(GAPS).map(([href, title], index) =>
    h("a", { href }, index ? title : reasons.next ? `All ${reasons.total} reasons` : "Details"),
  );
  return card("Errors and skips", facts(...links), reasonTable(reasons));
}

function hostList({ hosts, status }) {
  const row = ({ host, pages, queued }) => [
    h("a", { href: to("/search", { query: `site:${host}` }) }, host),
    number(queued),
    [bar(pages / hosts.items[0].pages), number(pages)],
  ];
  const trouble = status.unreachable_hosts
    .slice(0, ROWS)
    .map(({ host, detail }) => h("p.notice.problem", h("b", host), `: ${detail}`));
  const list = hosts.total
    ? table(["Host", "#Queued", "#Pages"], hosts.items.map(row))
    : nothing(hosts, "No host has a page yet");
  return card("Hosts", hosts.next && h("a", { href: "/pages" }, `All ${number(hosts.total)}`), list, trouble);
}

function notices({ run }) {
  const lines = run.notices.map((line) => h("li", linked(line)));
  return lines.length > 0 && card("Messages", "of the latest run", h("ul.log", lines));
}
