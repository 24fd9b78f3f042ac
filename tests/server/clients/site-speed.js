// Measures a first visit to the static site, and its search beside the server's. It needs what site.test.js does.

import { User, closeAll, serve, site } from "./explorer/driver.js";

const ROUNDS = 5;
const FOUR_MEN = ["8/8/8/3K4/8/1R6/8/5nb1_w", "8/2q5/8/3K4/8/8/8/N5b1_b", "7k/8/8/8/8/8/2B5/KN6_w"];
const SEARCH = { fen: "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1", moves: "e2e3 b7b6", milliseconds: "4000" };

for (const fen of FOUR_MEN) {
  const [user, before] = [await User.open("mouse", site.url), site.sentBytes];
  await user.page.goto(`${site.url}?fen=${fen}`, { waitUntil: "commit" });
  const time = await user.page.waitForFunction(() => document.querySelector("[data-winner]") && performance.now());
  console.log(`${fen}: ${((site.sentBytes - before) / 1e6).toFixed(2)} MB, ${(await time.jsonValue()).toFixed(0)} ms`);
  await user.page.close();
}

/** Each search starts afresh, since a second one would build on the first. */
async function nodes(user) {
  await user.page.goto(`${user.base}?setup`);
  return user.page.evaluate(async (search) => {
    const { getAnalysis } = await import("./explorer/api.js");
    return (await getAnalysis(search, new AbortController().signal)).nodes;
  }, SEARCH);
}

const visitor = await User.open("mouse", site.url);
// This one fetches the network and the tables.
await nodes(visitor);
for (let round = 0; round < ROUNDS; round++) {
  const [native, inBrowser] = [await nodes(await User.open("mouse", await serve())), await nodes(visitor)];
  console.log(`${inBrowser} nodes in the browser, ${native} in the server: ${(inBrowser / native).toFixed(2)}`);
}
await closeAll();
