// An application's graph of states. A click on one shows its content, and the way there.

import { to } from "../api.js";
import { h, refill } from "../dom.js";
import { address, capital, number, plural } from "../format.js";
import { markPassage, openAt } from "../found.js";
import { graph } from "../graph.js";
import { card, crumbs, empty, facts, heading, pageLink } from "../parts.js";

const LIMIT = 1000;
const MOST_ROWS = 10_000;

async function all(visit, name, app) {
  const { as_of } = visit.values;
  const first = await visit.get(name, { app, as_of, limit: LIMIT });
  const pages = [first];
  for (let offset = LIMIT; offset < Math.min(first.total, MOST_ROWS); offset += LIMIT)
    pages.push(visit.get(name, { app, as_of, limit: LIMIT, offset }));
  return { total: first.total, items: (await Promise.all(pages)).flatMap((page) => page.items) };
}

export default async function (visit) {
  const { state: id, as_of } = visit.values;
  // It is asked for by itself, since it may not be among those that are drawn.
  const [wanted] = (await visit.get("states", { app: visit.values.app, id, as_of, limit: 1 })).items;
  const app = visit.values.app ?? wanted?.app;
  const above = crumbs(["What was learned", "/learned"], ["Applications", "/learned?tab=apps"]);
  const [states, transitions] = app
    ? await Promise.all([all(visit, "states", app), all(visit, "transitions", app)])
    : [];
  if (!states?.total) return [above, heading("Application"), empty("No states are known here")];

  const byId = new Map(states.items.map((state) => [state.id, state]));
  const href = (state) => to("/app", { app, state: state.id, as_of });
  const panel = h("section.card.stack", { "aria-live": "polite" });
  const drawn = graph(states.items, transitions.items, { href, onchoose: choose });

  function choose(state) {
    history.replaceState(null, "", href(state));
    show(state);
    if (panel.offsetTop > drawn.element.offsetTop + drawn.element.offsetHeight)
      panel.scrollIntoView({ block: "nearest" });
  }

  function show(state) {
    const leaving = transitions.items.filter(
      ({ source, target }) => source === state.id && target !== source && byId.has(target),
    );
    const exits = new Map(leaving.map(({ event, target }) => [event, byId.get(target)]));
    const links = [...exits].map(([event, target]) => h("a", { href: href(target) }, h("bdi", event)));
    refill(panel, about(state, byId.get(drawn.last.get(state.id)?.source), links));
    return drawn.mark(state.id);
  }

  const { x, y } = show(wanted ?? states.items[0]) ?? { x: 0, y: 0 };
  const found = markPassage([...panel.querySelectorAll("pre")].at(-1), visit.values);
  if (found) openAt(found);
  requestAnimationFrame(() =>
    drawn.element.scrollTo(x - drawn.element.clientWidth / 2 + 60, y - drawn.element.clientHeight / 2),
  );
  const cut = states.total > MOST_ROWS || transitions.total > MOST_ROWS;
  return [
    above,
    heading(
      states.items[0].title || address(app),
      facts(pageLink(app, null, { as_of }), plural(states.total, "state"), plural(transitions.total, "event")),
    ),
    as_of && h("p.notice", "This is how it was then. ", h("a", { href: to("/app", { app }) }, "Go to the latest")),
    !wanted && h("p.notice", "That state is no longer known, so this is the first."),
    cut && h("p.notice", `Only the first ${number(MOST_ROWS)} are drawn. The export has them all.`),
    h(
      "div.with-side.wide",
      card("States", "Lines are the shortest ways. Tinted states are one click on.", drawn.element),
      panel,
    ),
  ];
}

/** `before` is the state from which the shortest way leads here. */
function about({ url, clicks, text }, before, links) {
  const known = new Set((before?.text ?? text).split("\n"));
  const fresh = text.split("\n").filter((line) => !known.has(line));
  const part = (title, content) => h("div", h("h3", title), content);
  const lines = (content) => h("pre.source.text", { tabindex: 0, dir: "auto" }, content);
  const steps = ["Load the page", ...clicks].map((step) => h("li", h("bdi", step)));
  return [
    h("div", h("h2", h("bdi", capital(clicks.at(-1) ?? "the first state"))), h("small.muted", address(url))),
    part("The way there", h("ol.timeline", steps)),
    fresh.length > 0 && part("What the last click revealed", lines(fresh.join("\n"))),
    part("All that it shows", lines(text)),
    links.length > 0 && part("From here", h("div.chips", links)),
  ];
}
