// Builds the page. Strings only ever become text nodes, so no input can turn into markup.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number | boolean | (() => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event that its key names.
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @param {Child} label
 * @param {() => unknown} click
 * @param {Attributes} attributes
 */
export function button(label, click, attributes = {}) {
  return html("button", { type: "button", click, ...attributes }, label);
}

/**
 * A boxed headline with its explanation.
 * @param {string} tone
 * @param {string} headline
 * @param {Child[]} paragraphs
 */
export function verdict(tone, headline, ...paragraphs) {
  const body = paragraphs.map((text) => text && html("p", {}, text));
  return html("section", { class: `verdict ${tone}` }, html("h1", {}, headline), ...body);
}

/** @param {unknown} error */
export function messageOf(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Binds keys until the page is left, except while the user types in a box.
 * @param {Record<string, () => unknown>} actions
 * @param {AbortSignal} signal
 */
export function bindKeys(actions, signal) {
  document.addEventListener("keydown", (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    if (modified || event.target instanceof HTMLInputElement || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }, { signal });
}

/**
 * The address of a page. A FEN stays readable in it.
 * @param {Record<string, string>} parameters
 */
export function address(parameters) {
  const spell = (/** @type {string} */ text) => encodeURIComponent(text).replaceAll("%2F", "/").replaceAll("%20", "_");
  return `?${Object.entries(parameters).map(([name, value]) => (value ? `${name}=${spell(value)}` : name)).join("&")}`;
}

/** @param {string} url */
export function navigate(url) {
  history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Keeps the address current without a new entry in the browser's history.
 * @param {string} url
 * @param {unknown} state
 */
export function remember(url, state = null) {
  try {
    history.replaceState(state, "", url);
  } catch {
    // Safari refuses rapid updates, as from a held arrow key. The next one catches up.
  }
}
