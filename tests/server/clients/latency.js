// Times the explorer from a press on a move until its verdict is painted. It needs what explorer.test.js does.

import { User, api, closeAll, searching } from "./explorer/driver.js";
import { randomStart } from "./explorer/verdicts.js";

const POSITIONS = 200;

const user = await User.open("mouse", searching);
const times = [];
while (times.length < POSITIONS) {
  await user.visit(`fen=${await randomStart(api)}`);
  const time = await user.page.evaluate(async () => {
    const [move, start] = [document.querySelector(".moves [data-uci]"), performance.now()];
    if (!move) return null;
    move.click();
    while (!document.querySelector("[data-winner]")) await new Promise(requestAnimationFrame);
    await new Promise((painted) => setTimeout(painted));
    return performance.now() - start;
  });
  if (time !== null) times.push(time);
}
times.sort((a, b) => a - b);
const [median, p99, worst] = [0.5, 0.99, 1].map((share) => times[Math.floor(share * (POSITIONS - 1))].toFixed(0));
console.log(`${POSITIONS} moves: median ${median} ms, p99 ${p99} ms, worst ${worst} ms`);
await closeAll();
