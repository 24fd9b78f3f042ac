// How a request reaches the server. The static site has another file in place of this one.

/**
 * @typedef {object} Sending
 * @property {AbortSignal} signal
 * @property {string | Blob} [body]
 * @property {boolean} [isJob] Whether the answer may take seconds.
 */

export const NO_ANSWER = "The server does not answer. Is antitb serve still running?";

/** @type {(route: string, query: URLSearchParams, sending: Sending) => Promise<Response>} */
export const send = (route, query, { signal, body }) => fetch(`explorer/${route}?${query}`, { signal, body, method: body === undefined ? "GET" : "POST" });
