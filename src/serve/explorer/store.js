// What the browser keeps for the user from one visit to the next.

/**
 * A list under one key of the browser's storage, oldest first.
 * @template T
 */
export class KeptList {
  #key;
  #most;

  /**
   * @param {string} key
   * @param {number} most The oldest give way to more.
   */
  constructor(key, most) {
    this.#key = key;
    this.#most = most;
  }

  /** @returns {T[]} */
  read() {
    try {
      return [...JSON.parse(localStorage.getItem(this.#key) ?? "[]")];
    } catch {
      return [];
    }
  }

  /** @param {T[]} items */
  write(items) {
    try {
      localStorage.setItem(this.#key, JSON.stringify(items.slice(-this.#most)));
    } catch {
      // A browser that keeps nothing can still practise.
    }
  }
}
