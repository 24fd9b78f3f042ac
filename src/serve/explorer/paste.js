// The boxes from which FEN and PGN are copied, and into which they are pasted.

import { Problem, button, fill, form, html, options } from "./dom.js";

/** @typedef {(text: string, game?: string) => Promise<import("./api.js").ReadGame | null>} Load Null if the user has moved on. */

export const PLAIN_TEXT = { spellcheck: "false", autocomplete: "off", autocapitalize: "off" };

/** It starts with a tag, a FEN or an address, or a first move. */
const WHOLE_TEXT = /^\s*(\[\w+\s+"|(\S*\/){3}|1\.)/;

export class TextBox {
  #problem = new Problem();
  #games = html("div", { class: "fields" });
  #field;
  #load;
  #shown = "";

  /**
   * @param {"FEN" | "PGN"} name
   * @param {Load} load
   */
  constructor(name, load) {
    const attributes = { name: name.toLowerCase(), id: name, ...PLAIN_TEXT };
    const field = name === "FEN" ? html("input", attributes) : html("textarea", { ...attributes, rows: 4 });
    this.#field = field;
    this.#load = load;
    field.addEventListener("paste", (event) => this.paste(/** @type {ClipboardEvent} */ (event)));
    const copy = button("Copy", () => this.#copy(copy), { "aria-label": `Copy ${name}` });
    const buttons = html("div", { class: "actions" }, button("Load", () => {}, { type: "submit", "aria-label": `Load ${name}` }), copy);
    this.element = html("div", {},
      form(() => this.load(field.value), html("label", { for: name }, name), field, buttons),
      this.#problem.element, this.#games);
  }

  /** @type {(text: string, isByUser?: boolean) => void} It leaves alone what the user is typing, unless the user has changed the game. */
  show(text, isByUser = true) {
    const isLeftAlone = text === this.#shown || (!isByUser && this.#field.value !== this.#shown);
    this.#shown = text;
    if (isLeftAlone) return;
    this.#field.value = text;
    this.#problem.show();
  }

  /** Drops what the user has typed. */
  revert() {
    this.#field.value = this.#shown;
  }

  /** @param {string} problem */
  complain(problem) {
    this.#problem.show(problem);
  }

  focus() {
    this.#field.focus();
    this.#field.select();
  }

  /** @param {ClipboardEvent} event A whole position or game replaces the text, and is loaded. */
  paste(event) {
    const text = event.clipboardData?.getData("text") ?? "";
    const { selectionStart, selectionEnd, value } = this.#field;
    const replacesAll = selectionStart === 0 && selectionEnd === value.length;
    const isWhole = event.target !== this.#field || replacesAll || WHOLE_TEXT.test(text);
    if (!text.trim() || !isWhole) return;
    event.preventDefault();
    this.#field.value = text;
    this.load(text);
  }

  /** @type {(text: string, game?: string) => Promise<void>} */
  async load(text, game = "") {
    try {
      const read = await this.#load(text, game);
      if (!read) return;
      // A text with a fault stays to be corrected. Otherwise the keys are free to play through the game.
      this.#field.value = read.problem ? text : this.#shown;
      if (!read.problem) this.#field.blur();
      if (!game) this.#offer(text, read.titles);
      this.#problem.show(read.problem);
      if (!read.problem && !game && read.titles.length === 1) scrollTo(0, 0);
    } catch (error) {
      this.#problem.show(error);
    }
  }

  /** @type {(text: string, titles: (string | null)[]) => void} */
  #offer(text, titles) {
    const choices = options(titles.map((title, i) => [String(i + 1), `${i + 1}. ${title ?? "No title"}`]));
    let isByKeys = false;
    const change = () => {
      // The keys for up and down are to scroll again, unless they are what moves through the menu.
      if (!isByKeys) menu.blur();
      this.load(text, menu.value);
    };
    /** @type {HTMLSelectElement} */
    const menu = html("select", { change, keydown: () => (isByKeys = true), pointerdown: () => (isByKeys = false) }, ...choices);
    fill(this.#games, titles.length > 1 && html("label", { class: "wide" }, `Game, of ${titles.length}`, menu));
  }

  /** @param {HTMLElement} pressed */
  async #copy(pressed) {
    try {
      await navigator.clipboard.writeText(this.#shown);
      fill(pressed, "Copied");
      setTimeout(() => fill(pressed, "Copy"), 1500);
    } catch {
      this.focus();
      this.#problem.show("the browser keeps its clipboard from this page; the text is selected for you to copy");
    }
  }
}
