// Finding the ways on from a page: where its controls and timers lead, and which controls may bring more of a list.

const SCRIPTED = `button, [role=button], input:is([type=button], [type=submit]), a:is([href^="javascript:" i], [href="#"])`;
const FRAME_OF_PAGE = ":is(header, footer, aside):not(main *, article *, section *), dialog, [role=dialog]";
const NEAR = 15; // Runs of text between a list and its control. A pager's other buttons are among them.
const FIELD_RUNS = 3; // In a box that holds just a field, its label and its button.
const LATEST_REDIRECT = 120_000; // Milliseconds.

// Do something with every exit closed. Gives where the page tried to go, and whether it did any other work.
async function probe(work) {
  const { writings, requests, lastTimer } = shared;
  const deadline = realNow() + LONGEST_RUN;
  shared.departures.clear();
  shared.posts.length = 0;
  shared.holding = true;
  const { formsRead } = shared;
  await work();
  await drain(deadline);
  for (const [id, timer] of [...shared.timers]) {
    if (id > lastTimer && shared.timers.has(id) && timer.delay <= HORIZON) await runTimer(id, timer, new Map(), deadline);
  }
  shared.holding = false;
  const [addresses, posts] = [[...shared.departures], shared.posts.splice(0).length > 0];
  shared.departures.clear();
  return { addresses, posts, sendsForm: shared.formsRead > formsRead, works: shared.writings > writings || shared.requests > requests };
}

// What each of the controls with these numbers would do. One that an earlier click has removed gives null.
async function destinations(numbers) {
  const found = [];
  for (const number of numbers) {
    const { element, action, option } = offered[number];
    const use = () => (action === "choose" ? chooseAndGo(element, option) : point(element, PRESS));
    found.push(element.isConnected ? await probe(use) : null);
  }
  return found;
}

// A list of places may go there at once, or have a button beside it.
function chooseAndGo(list, option) {
  choose(list, option);
  const next = (list.closest("label") ?? list).nextElementSibling;
  const isScripted = next?.matches(SCRIPTED) && (!next.form || next.type === "button" || next.form.onsubmit);
  if (isScripted && !shared.departures.size) point(next, PRESS);
}

// Where the timers that were too far ahead to wait for would send a visitor.
async function laterDestinations() {
  const [end, deadline] = [shared.skew + LATEST_REDIRECT, realNow() + LONGEST_RUN];
  const wait = async () => {
    while (realNow() < deadline && !shared.departures.size) {
      const slow = [...shared.timers].filter(([, timer]) => timer.delay > QUICK && timer.due <= end);
      const [next] = slow.sort(([, one], [, other]) => one.due - other.due);
      if (!next) return;
      await runTimer(...next, new Map(), deadline);
    }
  };
  return (await probe(wait)).addresses;
}

function click(number) {
  shared.posts.length = 0;
  point(offered[number].element, PRESS);
}

// Each run of boxes that are alike, as the runs of text that it spans and the number of its rows.
function listsIn(survey) {
  const isPager = (box) => {
    const runs = survey.runs.slice(box.start, box.end);
    const isOwnWord = (run) => /\p{L}/u.test(run.text) && !run.box.element.closest(SCRIPTED);
    const hasButton = box.element.matches(SCRIPTED) || box.element.querySelector(SCRIPTED);
    return hasButton && runs.every((run) => run.text.length < 16 || run.box.element.closest("button")) && !runs.some(isOwnWord);
  };
  const groups = new Map();
  for (const box of survey.boxes) {
    const isRow = box.end > box.start || box.element.querySelector("a[href] img");
    if (!box.parent || !isRow || /^t[dh]$/.test(box.element.localName) || (box.end - box.start <= NEAR && isPager(box))) continue;
    if (!groups.has(box.parent)) groups.set(box.parent, new Map());
    const alike = groups.get(box.parent);
    const kind = /^(?:li|tr|article)$/.test(box.element.localName) ? box.element.localName : `${box.path} ${kindOf(box.element)}`;
    if (!alike.has(kind)) alike.set(kind, []);
    alike.get(kind).push(box);
  }
  return [...groups.values()]
    .flatMap((alike) => [...alike])
    .filter(([kind, rows]) => rows.length > 1 || /^(?:li|tr|article)$/.test(kind))
    .map(([, rows]) => ({ start: rows[0].start, end: rows.at(-1).end, rows: rows.length }));
}

// The controls of a look, each of which also says how it stands to the page's lists and fields.
function lookForWays() {
  const survey = new Survey();
  const { controls } = look([], survey);
  const lists = listsIn(survey);
  const fields = survey.boxes.filter((box) => box.isShown && "form" in box.element && box.element.matches(FIELDS));
  const most = (found) => Math.max(0, ...found.map((list) => list.rows));
  controls.forEach((control, number) => {
    const { box, element } = offered[number];
    const isHere = element.pathname === location.pathname && !element.hash && ["", location.search].includes(element.search);
    if (isHere) delete control.link; // It leads nowhere, unless by its handler.
    if (control.action !== "click" || control.link) return;
    if (element.matches("input:is([type=submit], [type=button])") && element.value.trim()) control.label = squeeze(element.value);
    if (element.protocol === "javascript:") control.hint += ` ${element.getAttribute("href").slice(0, 300)}`;
    const close = ancestorsOf(box).filter((above) => above.end - above.start <= FIELD_RUNS).slice(0, 2);
    const isForText = ({ element: field }) => !/^\d+$/.test(field.value) && close.some((one) => one.element.contains(field));
    const isPersonal = ({ element: field }) => field.form && field.form === element.form && field.matches("textarea, [type=password]");
    control.sendsText = fields.some((field) => isForText(field) || isPersonal(field));
    control.rowsAbove = most(lists.filter((list) => list.end <= box.start && box.start - list.end <= NEAR));
    control.rowsBelow = most(lists.filter((list) => box.end <= list.start && list.start - box.end <= NEAR));
    control.discloses &&= !control.rowsAbove || element.matches("summary, [role=tab], [aria-haspopup]");
    control.isAside = Boolean(element.closest(FRAME_OF_PAGE));
    if (element.closest("thead, th")) Object.assign(control, { isAside: true, rowsAbove: 0 }); // It only sorts.
  });
  return controls;
}
