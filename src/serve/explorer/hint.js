// Help in two steps: first the man, and then the move.

import { button, fill, html } from "./dom.js";
import { menOf } from "./fen.js";
import { roleName } from "./words.js";

export class Hint {
  note = html("p", { class: "hint" });
  button = button("Hint", () => (this.note.textContent ? this.showMove() : this.#showMan()));
  #board;
  #fen;
  #move;
  #onHelp;

  /**
   * @param {import("./board.js").Board} board
   * @param {string} fen
   * @param {import("./api.js").NamedMove} move
   * @param {() => unknown} onHelp
   */
  constructor(board, fen, move, onHelp = () => {}) {
    this.#board = board;
    this.#fen = fen;
    this.#move = move;
    this.#onHelp = onHelp;
  }

  #showMan() {
    const from = this.#move.uci.slice(0, 2);
    this.#show(from, `move the ${roleName(menOf(this.#fen).get(from) ?? "")} on ${from}`);
    fill(this.button, "Show the move");
  }

  showMove() {
    const { uci, san } = this.#move;
    this.#show(uci, `${san}${uci.length > 4 ? `, promoting to a ${roleName(uci[4])}` : ""}`);
  }

  /** @type {(pointed: string, words: string) => void} */
  #show(pointed, words) {
    this.#onHelp();
    this.#board.point(pointed);
    fill(this.note, `Hint: ${words}.`);
  }
}
