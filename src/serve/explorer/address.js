// The page's address and the browser's history.

/** These go after the #, which is never sent to the server and so may be of any length. */
const LONG_PARAMETERS = ["moves", "at", "mistakes"];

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

/**
 * Keeps the address and the state current without a new entry in the browser's history.
 * @param {string} url
 * @param {object} state It is added to what the entry has.
 */
export function remember(url, state = {}) {
  try {
    history.replaceState({ ...history.state, ...state }, "", url);
  } catch {
    // Safari refuses rapid updates, as from a held arrow key. The next one catches up.
  }
}

export const rememberScroll = () => remember(location.href, { scroll: scrollY });

/** @param {string} url Becomes a new entry of the history, for the page that is up. */
export function branchOff(url) {
  rememberScroll();
  history.pushState(null, "", url);
}

/** @param {string} url */
export function navigate(url) {
  branchOff(url);
  dispatchEvent(new PopStateEvent("popstate"));
}
