// How the user has done in each kind of exercise, and where help was needed in the present one.

import { keep } from "./address.js";
import { KeptList } from "./store.js";
import { counted } from "./words.js";

/** @typedef {{topic: string, right: number, moves: number, wins: number}} Record A topic is an opening's first moves, or a material. */

/** @type {KeptList<Record>} */
const kept = new KeptList("antitb.progress", 500);

/** The latest comes last. */
export const records = () => kept.read();

/** @type {(topic: string) => Record} */
export const recordOf = (topic) => records().find((record) => record.topic === topic) ?? { topic, right: 0, moves: 0, wins: 0 };

/** @type {(topic: string, more: {right?: number, moves?: number, wins?: number}) => void} */
export function addToRecord(topic, { right = 0, moves = 0, wins = 0 }) {
  const old = recordOf(topic);
  kept.write([...records().filter((record) => record.topic !== topic), { topic, right: old.right + right, moves: old.moves + moves, wins: old.wins + wins }]);
}

/** @type {(record: Record) => string} */
export const describeRecord = ({ right, moves, wins }) => `${right} of ${counted(moves, "move")} right at the first try, and ${counted(wins, "win")}`;

/** What has happened in one go at an exercise, such as a hint in some position. A reload does not undo it. */
export class Attempt {
  /** @type {Set<string>} */
  #events = new Set(history.state?.attempt);

  /** @param {string} event */
  has(event) {
    return this.#events.has(event);
  }

  /** @param {string} event Says whether it is new. */
  note(event) {
    const isNew = !this.has(event);
    keep({ attempt: [...this.#events.add(event)] });
    return isNew;
  }

  restart() {
    this.#events.clear();
    keep({ attempt: [] });
  }
}
