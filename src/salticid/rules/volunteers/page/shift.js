// One stretch of volunteering: join, then ask for texts and answer them until either side has had enough.

const RETRIES = 3;
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

export class Shift {
  #workers;
  #token;
  #stopping = new AbortController();
  #broken;

  constructor(job, cores) {
    this.#workers = Array.from({ length: cores }, () => new Worker("worker.js", { type: "module" }));
    this.#broken = new Promise((_, reject) => {
      for (const worker of this.#workers) worker.onerror = () => reject(new Error("broken"));
      this.#stopping.signal.onabort = reject;
    });
    this.#broken.catch(() => {});
    for (const worker of this.#workers) worker.postMessage(job);
  }

  // Gives the reason why it ended. `show` gets each reply of the gateway.
  async run(show) {
    try {
      this.#token = (await this.#ask("join", {})).token;
      let answered = {};
      for (;;) {
        const reply = await this.#ask("work", answered);
        show(reply);
        if (reply.end) return reply.end;
        const answers = await Promise.race([this.#match(reply.texts), this.#broken]);
        answered = answers.length ? { lease: reply.lease, answers } : {};
      }
    } catch (error) {
      return this.#stopping.signal.aborted ? "stopped" : error.message;
    } finally {
      this.stop();
    }
  }

  // The gateway is told, so that it need not wait for the lease to run out.
  stop() {
    if (this.#stopping.signal.aborted) return;
    this.#stopping.abort();
    for (const worker of this.#workers) worker.terminate();
    if (this.#token) this.#post("leave", {}, { keepalive: true }).catch(() => {});
  }

  async #match(texts) {
    const answers = [];
    const waiting = texts.entries();
    const drain = async (worker) => {
      for (const [number, text] of waiting) {
        answers[number] = await new Promise((resolve) => {
          worker.onmessage = ({ data }) => resolve(data);
          worker.postMessage(text);
        });
      }
    };
    await Promise.all(this.#workers.map(drain));
    return answers;
  }

  async #ask(path, body) {
    const { signal } = this.#stopping;
    for (let failures = 0; failures < RETRIES; ) {
      const response = await this.#post(path, body, { signal }).catch(() => null);
      signal.throwIfAborted();
      if (response?.ok) return response.json();
      if (response?.status === 503) throw new Error("full");
      if (response?.status !== 429) failures++;
      await Promise.race([pause(1), this.#broken]);
    }
    throw new Error("gone");
  }

  #post(path, body, options) {
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${this.#token}` };
    return fetch(path, { method: "POST", headers, body: JSON.stringify(body), ...options });
  }
}
