// Builds the page. Strings only ever become text nodes, so no input can turn into markup.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number | boolean | ((event: Event) => unknown)>} Attributes */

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

/** @type {WeakMap<Element, string>} For an element that holds the focus in a control's stead, that control's label. */
const lostFocus = new WeakMap();

const labelOf = (/** @type {Element} */ control) => control.tagName + (control.ariaLabel ?? control.textContent);

/**
 * Replaces an element's children. If one had the keyboard's focus, the element holds it until there is one like it.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  element.replaceChildren(...children.flatMap((child) => child || []));
  if (!focused || !(element instanceof HTMLDivElement || element.tagName === "MAIN")) return;
  if (focused !== element && focused === document.activeElement) return;
  if (focused !== element) lostFocus.set(element, labelOf(focused));
  const like = [...element.querySelectorAll("a, button")].find((control) => labelOf(control) === lostFocus.get(element));
  if (!like && !element.hasAttribute("tabindex")) element.setAttribute("tabindex", "-1");
  /** @type {HTMLElement} */ (like ?? element).focus({ preventScroll: true });
}

/**
 * @param {Child} label
 * @param {() => unknown} click
 * @param {Attributes} attributes
 */
export function button(label, click, attributes = {}) {
  return html("button", { type: "button", click, ...attributes }, label);
}

/** @type {(text: string, href: string, kind?: string) => Node} */
export const link = (text, href, kind = "") => html("a", { href, class: kind }, text);

/** @type {(...children: Child[]) => HTMLElement} */
export const actions = (...children) => html("div", { class: "actions" }, ...children);

/** @type {(text: string) => Node} */
export const busy = (text) => html("span", { class: "busy" }, text);

/**
 * @param {() => unknown} submit
 * @param {Child[]} children
 */
export function form(submit, ...children) {
  const listener = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return html("form", { class: "fields", submit: listener }, ...children);
}

/** @type {(choices: [value: string, text: string][]) => Node[]} */
export const options = (choices) => choices.map(([value, text]) => html("option", { value }, text));

/** @type {(text: string) => Node} What stands between backticks is a command. */
export const paragraph = (text) => html("p", {}, ...text.split("`").map((part, i) => (i % 2 ? html("kbd", {}, part) : part)));

/**
 * A boxed headline with its explanation.
 * @param {string} tone
 * @param {Child} headline
 * @param {Child[]} paragraphs
 */
export function verdict(tone, headline, ...paragraphs) {
  const body = paragraphs.map((text) => (typeof text === "string" && text ? paragraph(text) : text));
  return html("section", { class: `verdict ${tone}` }, html("h1", {}, headline), ...body);
}

/** A place for a complaint, which comes into view when there is one. */
export class Problem {
  element = html("p", { class: "problem", role: "alert" });

  /** @param {unknown} error Nothing takes the complaint away. */
  show(error = null) {
    fill(this.element, error !== null && messageOf(error));
    if (error !== null) this.element.scrollIntoView({ block: "nearest" });
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @type {(target: EventTarget | null) => boolean} */
export const isField = (target) => target instanceof Element && target.matches("input, textarea, select");

/**
 * Binds keys until the page is left, except while the user types in a box.
 * @param {Record<string, () => unknown>} keys An arrow's name may start with `Shift+`.
 * @param {AbortSignal} signal
 */
export function bindKeys(keys, signal) {
  document.addEventListener("keydown", (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    const key = event.key.length === 1 ? event.key.toLowerCase() : (event.shiftKey ? "Shift+" : "") + event.key;
    // A menu needs only the letters, and the keys for up and down.
    const isTyped = isField(event.target) && (key.length === 1 || !(event.target instanceof HTMLSelectElement));
    if (modified || isTyped || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    keys[key]();
  }, { signal });
}
