// The page's address and the browser's history.

/** These go after the #, which is never sent to the server and so may be of any length. */
const LONG_PARAMETERS = ["moves", "at", "mistakes", "tags"];

/**
 * The address of a page. A FEN and moves stay readable in it.
 * @param {Record<string, string | boolean>} parameters One that is true has no value, and an empty one is left out.
 */
export function address(parameters) {
  /** @type {(name: string, text: string) => string} */
  const spell = (name, text) => encodeURIComponent(text).replaceAll("%2F", "/").replaceAll("%20", name === "fen" ? "_" : "+");
  const part = (/** @type {boolean} */ isLong) => Object.entries(parameters)
    .filter(([name, value]) => value && LONG_PARAMETERS.includes(name) === isLong)
    .map(([name, value]) => (typeof value === "string" ? `${name}=${spell(name, value)}` : name))
    .join("&");
  return `?${part(false)}${part(true) && `#${part(true)}`}`;
}

export const currentParameters = () => new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);

/** @type {(text: string) => string | null} The same page here, if the text is an address of an explorer on any machine. */
export function ownAddress(text) {
  const url = /^https?:\/\/\S+$/.test(text.trim()) && URL.canParse(text) && new URL(text);
  if (!url || !url.pathname.endsWith("/") || url.hostname.endsWith("lichess.org")) return null;
  const isOwn = url.origin === location.origin || /[?&#](fen|moves)=/.test(url.search + url.hash);
  return isOwn ? `?${url.search.slice(1)}${url.hash}` : null;
}

/** Browsers ignore a page that changes its address much more often, as a held arrow key would. */
const MOST_CHANGES = 40;
const PERIOD_MILLISECONDS = 5000;
const DELAY_MILLISECONDS = 250;

/** @type {{url?: string, state?: object} | null} What is yet to be written to the current entry. */
let waiting = null;
let recentChanges = 0;

function flush() {
  if (!waiting) return;
  const { url = location.href, state } = waiting;
  waiting = null;
  recentChanges++;
  setTimeout(() => recentChanges--, PERIOD_MILLISECONDS);
  history.replaceState({ ...history.state, ...state }, "", url);
}

/** @param {{url?: string, state?: object}} change */
function amend({ url = waiting?.url, state }) {
  if (!waiting) setTimeout(flush, DELAY_MILLISECONDS);
  waiting = { url, state: { ...waiting?.state, ...state } };
  if (recentChanges < MOST_CHANGES) flush();
}

addEventListener("beforeunload", flush);
addEventListener("popstate", () => (waiting = null));

/** @type {(url: string) => void} Keeps the address current without a new entry in the browser's history. */
export const remember = (url) => amend({ url });

/** @type {(state: object) => void} Adds to `history.state`, which outlasts a reload or a visit to another page. */
export const keep = (state) => amend({ state });

export const keepScroll = () => keep({ scroll: scrollY });

/** @param {string} [url] Becomes a new entry of the history, for the page that is up. */
export function branchOff(url) {
  keepScroll();
  flush();
  history.pushState({ review: url ? null : history.state?.review, hasPrevious: true }, "", url);
}

/** @param {string} url */
export function navigate(url) {
  branchOff(url);
  dispatchEvent(new PopStateEvent("popstate"));
}
