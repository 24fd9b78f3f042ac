// How a request reaches WebAssembly, in place of the server.

import { offerToKeep, startServiceWorker } from "./offline.js";

/** @typedef {{route: string, query: string, body: Uint8Array}} Question */
/** @typedef {string | {status: number, body: Uint8Array<ArrayBuffer>}} News A row of a job, or the reply that ends any request. */
/** @typedef {{code: WebAssembly.Module, contents: import("./files.js").Contents}} Supplies What a worker starts from. */

export const NO_ANSWER = "The page cannot start its worker. Reload it while you are online.";

/** @type {(name: string) => Promise<Response>} */
const beside = (name) => fetch(new URL(name, import.meta.url));

/** @type {Promise<Supplies>} The service worker comes first, so that all that is fetched is kept. */
const supplies = startServiceWorker().then(async () => {
  const unpacked = beside("code.bin").then(({ body }) => new Response(body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
  const compiled = unpacked.then(WebAssembly.compile);
  const [code, contents] = await Promise.all([compiled, beside("contents.json").then((file) => file.json())]);
  return { code, contents };
});
supplies.then(({ contents }) => offerToKeep(contents), () => {});

/** Workers that each answer one question at a time. One is kept for the next, with what it has read and proved. */
class Workers {
  /** @type {Worker | null} */
  #idle = null;

  /**
   * @param {Question} question
   * @param {(news: News) => void} hear
   * @param {AbortSignal} [signal] It ends the worker, since a busy one hears no message.
   */
  async ask(question, hear, signal) {
    const start = await supplies;
    signal?.throwIfAborted();
    const worker = this.#idle ?? new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    if (!this.#idle) worker.postMessage(start);
    this.#idle = null;
    const listening = new AbortController();
    try {
      await new Promise((resolve, reject) => {
        signal?.addEventListener("abort", reject, listening);
        worker.onerror = worker.onmessageerror = (/** @type {Event} */ event) => {
          event.preventDefault();
          reject(event);
        };
        worker.onmessage = ({ data }) => {
          hear(data);
          if (typeof data !== "string") resolve(null);
        };
        worker.postMessage(question);
      });
    } catch (error) {
      worker.terminate();
      throw error;
    } finally {
      listening.abort();
    }
    this.#keep(worker);
  }

  /** @param {Worker} worker */
  #keep(worker) {
    this.#idle?.terminate();
    this.#idle = worker;
  }
}

const [forLookUps, forJobs] = [new Workers(), new Workers()];
/** @type {Promise<unknown>} Look-ups take turns, so that one worker does for them. */
let lastLookUp = Promise.resolve();

/** @type {(route: string, query: URLSearchParams, sending: import("../../../src/serve/explorer/connection.js").Sending) => Promise<Response>} */
export async function send(route, query, { signal, body = "", isJob }) {
  const question = { route, query: String(query), body: new Uint8Array(await new Blob([body]).arrayBuffer()) };
  const { readable, writable } = new TextEncoderStream();
  const rows = writable.getWriter();
  return new Promise((resolve, reject) => {
    let hasRows = false;
    /** @param {News} news */
    function hear(news) {
      if (typeof news !== "string") return resolve(new Response(news.body, { status: news.status }));
      if (!hasRows) resolve(new Response(readable));
      hasRows = true;
      rows.write(news);
    }
    const lookUp = async () => {
      signal.throwIfAborted();
      await forLookUps.ask(question, hear);
    };
    const asked = isJob ? forJobs.ask(question, hear, signal) : (lastLookUp = lastLookUp.then(lookUp, lookUp));
    asked.catch(reject).finally(() => rows.close());
  });
}
