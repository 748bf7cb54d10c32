// The page's timers run only when we run them, and its clock is moved on to match. So nothing is waited for in real
// time, and nothing changes between two events.
//
// A chain is a timer and those that it sets in turn. One that goes on and on, like a clock or a carousel, is left
// standing, unless it is quick: that may be the page's main loop, so it gets a turn whenever the page is run.

const HORIZON = 10_000; // Milliseconds for which a chain is followed.
const BRIEF = 50; // A longer timer may be a request's time limit, so it waits until the network is quiet.
const QUICK = 500;
const FRAME = 16;
const MOST_IDLE_TURNS = 64;
const MICROTASKS = 12;
const LONGEST_RUN = 1500; // Real milliseconds.

const realTimeout = setTimeout.bind(window);
const realFrame = requestAnimationFrame.bind(window);
const realNow = performance.now.bind(performance);
const realPost = MessagePort.prototype.postMessage;

function hookClock() {
  const schedule = (callback, delay, repeats) => {
    delay = Math.max(Number(delay) || 0, repeats ? 4 : 0);
    const chain = shared.chain ?? { since: shared.skew, idle: 0 };
    shared.timers.set(++shared.lastTimer, { callback, delay, repeats, chain, due: shared.skew + delay, window });
    return shared.lastTimer;
  };
  const timer = (repeats) => (handler, delay, ...args) =>
    schedule(() => (typeof handler === "function" ? handler.apply(window, args) : window.eval(handler)), delay, repeats);
  window.setTimeout = timer(false);
  window.setInterval = timer(true);
  window.requestAnimationFrame = (callback) => schedule(() => callback(performance.now()), FRAME);
  window.webkitRequestAnimationFrame = window.requestAnimationFrame;
  window.requestIdleCallback = (callback) => schedule(() => callback({ didTimeout: false, timeRemaining: () => 50 }), 1);
  for (const name of ["clearTimeout", "clearInterval", "cancelAnimationFrame", "cancelIdleCallback"]) {
    window[name] = (id) => void shared.timers.delete(Number(id));
  }

  const skewed = (read, target, args) => read.apply(target, args) + Math.round(shared.skew);
  wrap(Date, "now", skewed);
  wrap(Performance.prototype, "now", skewed);
  const stamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp");
  wrap(stamp, "get", skewed); // Some frameworks drop an event that seems older than its listener.
  Object.defineProperty(Event.prototype, "timeStamp", stamp);
  window.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (date, args, kind) => Reflect.construct(date, args.length ? args : [date.now()], kind),
  });
}

const tasks = { channel: new MessageChannel(), waiting: [] };
tasks.channel.port1.onmessage = () => tasks.waiting.shift()();

function nextTask() {
  realPost.call(tasks.channel.port2, null);
  return new Promise((done) => tasks.waiting.push(done));
}

const afterAtMost = (promise, limit) => Promise.race([promise, new Promise((done) => realTimeout(done, limit))]);

// Let the tasks that are queued run, and those that they queue.
async function drain(deadline) {
  for (let quiet = 0; quiet < 2 && realNow() < deadline; ) {
    const before = shared.stirs;
    await nextTask();
    quiet = shared.stirs === before ? quiet + 1 : 0;
  }
}

// Observers, scrolling and CSS transitions report only when the browser draws.
async function draw() {
  const endless = (animation) => animation.effect?.getComputedTiming().endTime === Infinity;
  const running = document.getAnimations().filter((one) => one.playState === "running" && one.playbackRate && !endless(one));
  running.forEach((animation) => animation.finish());
  if (shared.watchesLayout || shared.hasScrolled || (running.length && shared.watchesAnimations)) {
    shared.hasScrolled = false;
    await afterAtMost(new Promise(realFrame), LONGEST_RUN).then(nextTask);
  }
}

// For a screenshot. Gives where the window is in the page.
async function paint() {
  await afterAtMost(document.fonts.ready, LONGEST_RUN);
  await draw();
  for (let frames = 2; frames--; ) await afterAtMost(new Promise(realFrame), LONGEST_RUN);
  return [scrollX, scrollY];
}

const isFollowed = ({ chain, due }) => due - chain.since <= HORIZON && chain.idle < MOST_IDLE_TURNS;

function nextTimer(turns) {
  let next = null;
  for (const [id, timer] of shared.timers) {
    const hasTurn = timer.delay <= QUICK && (turns.get(timer.chain) ?? 0) < MOST_IDLE_TURNS;
    if (timer.window.closed) shared.timers.delete(id);
    else if ((hasTurn || isFollowed(timer)) && (!next || timer.due < next[1].due)) next = [id, timer];
  }
  return next;
}

async function runTimer(id, timer, turns, deadline) {
  const { changes, edits } = shared;
  const followed = isFollowed(timer);
  shared.skew = Math.max(shared.skew, timer.due);
  if (timer.repeats) timer.due = shared.skew + timer.delay;
  else shared.timers.delete(id);
  shared.chain = timer.chain;
  try {
    timer.callback();
  } catch (error) {
    timer.window.reportError(error);
  }
  for (let i = 0; i < MICROTASKS; i++) await null; // So that a loop round `await sleep()` stays one chain.
  shared.chain = null;
  await drain(deadline);
  timer.chain.idle = shared.edits > edits ? 0 : timer.chain.idle + 1;
  if (!followed) turns.set(timer.chain, shared.changes > changes ? (turns.get(timer.chain) ?? 0) + 1 : Infinity);
}

// Run the page until it is "calm", "busy" after a long run, or "waiting" for a long timer. With `mayWait`, which says
// that no request is under way, it goes past the first such timer.
async function run(mayWait, deadline = realNow() + LONGEST_RUN) {
  const turns = new Map();
  let drawn = -1;
  for (await drain(deadline); realNow() < deadline; ) {
    const [id, timer] = nextTimer(turns) ?? [];
    const isLong = timer && timer.delay > BRIEF && isFollowed(timer);
    if (timer && (!isLong || (mayWait && !shared.promises.size))) {
      mayWait &&= !isFollowed(timer); // It may send a request.
      await runTimer(id, timer, turns, deadline);
    } else if (shared.promises.size) {
      const promises = [...shared.promises];
      await afterAtMost(Promise.all(promises), deadline - realNow());
      promises.forEach((promise) => shared.promises.delete(promise)); // One that is still open is a stream.
      await drain(deadline);
    } else if (drawn !== shared.edits) {
      drawn = shared.edits;
      await draw();
      await drain(deadline);
    } else {
      return timer || document.readyState !== "complete" ? "waiting" : "calm";
    }
  }
  return "busy";
}
