// Drives the explorer in the browser $CHROMIUM. $ANTITB serves it, with the four-man tables of $ANTITB_TABLES.

import { after, describe } from "node:test";
import { closeAll } from "./explorer/driver.js";

after(closeAll);

for (const part of ["board", "tree", "analysis", "opening", "practice", "puzzles", "study", "setup", "endgames", "first-start", "layout", "verdicts"]) {
  const { default: tests } = await import(`./explorer/${part}.js`);
  describe(part, tests);
}
