// A stand-in for WebSocket. What the page does with it goes to the crawler, which makes the real connection.

const SOCKET_STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };

async function packMessage(data) {
  if (!(data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data))) return { text: String(data) };
  const bytes = new Uint8Array(await new Blob([data]).arrayBuffer());
  return { bytes: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}

function unpackMessage({ text, bytes }, binaryType) {
  if (text !== undefined) return text;
  const { buffer } = Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0));
  return binaryType === "blob" ? new Blob([buffer]) : buffer;
}

function hookSockets() {
  class WebSocket extends EventTarget {
    #number;
    #last = Promise.resolve();

    constructor(address, protocols = []) {
      super();
      const url = new URL(address, document.baseURI).href.replace(/^http/, "ws");
      Object.assign(this, { url, readyState: 0, protocol: "", extensions: "", bufferedAmount: 0, binaryType: "blob" });
      for (const type of ["open", "message", "error", "close"]) {
        this[`on${type}`] = null;
        this.addEventListener(type, (event) => this[`on${type}`]?.(event));
      }
      this.#number = shared.sockets.push((type, data) => this.#hear(type, data)) - 1;
      this.#tell("open", { url, protocols: [].concat(protocols).join(", ") });
    }

    send(data) {
      if (this.readyState === 0) throw new DOMException("Still in CONNECTING state.", "InvalidStateError");
      if (this.readyState === 1) this.#tell("send", packMessage(data));
    }

    close() {
      if (this.readyState > 1) return;
      this.readyState = 2;
      this.#tell("close", null);
    }

    // In order, though a message may take a moment to read.
    #tell(type, data) {
      shared.requests++;
      if (shared.holding) return;
      this.#last = track(this.#last.then(async () => shared.socketCalls.push([this.#number, type, await data])));
    }

    #hear(type, data) {
      if (type === "open") {
        Object.assign(this, { readyState: 1, protocol: data });
        this.dispatchEvent(new Event("open"));
      } else if (type === "message") {
        const origin = new URL(this.url).origin;
        this.dispatchEvent(new MessageEvent("message", { data: unpackMessage(data, this.binaryType), origin }));
      } else {
        const wasClean = this.readyState > 0;
        this.readyState = 3;
        if (!wasClean) this.dispatchEvent(new Event("error"));
        this.dispatchEvent(new CloseEvent("close", { wasClean, code: wasClean ? 1000 : 1006 }));
      }
    }
  }
  for (const owner of [WebSocket, WebSocket.prototype]) Object.assign(owner, SOCKET_STATES);
  window.WebSocket = WebSocket;
}

async function hearSockets(events) {
  for (const [number, type, data] of events) {
    shared.sockets[number]?.(type, data);
    await nextTask();
  }
}
