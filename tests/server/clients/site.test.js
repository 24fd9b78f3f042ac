// The explorer's tests on the static site in $ANTITB_SITE, online and then offline. It needs what explorer.test.js does.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import analysis from "./explorer/analysis.js";
import board from "./explorer/board.js";
import { ROOK_WINS, User, closeAll, serve, site, users } from "./explorer/driver.js";
import { Host } from "./explorer/host.js";
import practice from "./explorer/practice.js";
import verdicts from "./explorer/verdicts.js";

const KNIGHT_AND_BISHOP = "8/8/8/3K4/8/8/8/1b3n2 w - - 0 1";
const FOUR_MEN = "8/8/8/3K4/8/1R6/8/5nb1 w - - 0 1";

after(closeAll);

/** A new user, of a host of their own. */
async function newcomer() {
  const host = await Host.of(process.env.ANTITB_SITE);
  return [await User.open("mouse", host.url), host];
}

const hasVerdict = (user) => user.page.locator("[data-winner]").waitFor();

describe("online", () => (process.env.QUICK ? [verdicts] : [board, analysis, practice, verdicts]).forEach((tests) => tests()));

test("the network guesses exactly as the server's does", async () => {
  async function scores(user) {
    await user.visit("setup");
    return user.page.evaluate(async () => {
      const { getAnalysis } = await import("./explorer/api.js");
      const [fen, found] = ["rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1", []];
      for (const moves of ["g2g3", "b2b3 g7g5", "c2c4 b7b6 g1h3", "a2a4 e7e6 b2b3 g7g6"]) {
        found.push((await getAnalysis({ fen, moves, milliseconds: "0" }, new AbortController().signal)).score);
      }
      return found;
    });
  }
  const [inBrowser, native] = [await scores((await newcomer())[0]), await scores(await User.open("mouse", await serve()))];
  assert.deepEqual(inBrowser, native);
  assert.equal(new Set(native).size, native.length);
});

test("a first verdict on four men takes at most 3 MB", async () => {
  const [user, host] = await newcomer();
  await user.visit(`fen=${FOUR_MEN}`);
  await hasVerdict(user);
  assert.ok(host.sentBytes <= 3e6, `${host.sentBytes} bytes`);
});

test("what has been used works offline, and the rest is named until the network is back", async () => {
  const [user, host] = await newcomer();
  await user.visit(`fen=${ROOK_WINS}`);
  await user.headline("Black wins");
  host.isCut = true;
  await user.page.reload();
  await user.headline("Black wins");
  await user.visit("practice");
  await user.press("Practise an endgame");
  await user.headline(/^Win with/);
  await user.visit(`fen=${KNIGHT_AND_BISHOP}`);
  await user.sees("Table BNvK is not on this device yet");
  host.isCut = false;
  await hasVerdict(user);
  await user.finish();
});

test("a part of the proof that is not kept is named, and used once the network is back", async () => {
  const [user, host] = await newcomer();
  await user.visit(`fen=${ROOK_WINS}`);
  await user.headline("Black wins");
  host.isCut = true;
  await user.visit("#moves=e3+a6");
  await user.sees("that part of it is not on this device yet");
  host.isCut = false;
  await user.sees("A stored proof answers every defence");
});

test("a piece that arrives damaged is neither used nor kept", async () => {
  const [user, host] = await newcomer();
  await user.visit("");
  host.alter = (path, bytes) => (/data\/\w+\.bin$/.test(path) ? bytes.map((byte, at) => byte ^ (at === bytes.length - 1)) : bytes);
  await user.visit(`fen=${ROOK_WINS}`);
  await user.headline("The table KvR is missing");
  host.alter = (path, bytes) => bytes;
  await user.headline("Black wins");
});

test("a new version takes over once the old one's page is closed, and keeps the tables", async () => {
  const [user, host] = await newcomer();
  await user.visit(`fen=${ROOK_WINS}`);
  await user.headline("Black wins");
  const renewed = (bytes) => String(bytes).replace('VERSION = "', 'VERSION = "2').replace("1.e3 wins", "Renewed");
  host.alter = (path, bytes) => (/(service-worker\.js|index\.html)$/.test(path) ? renewed(bytes) : bytes);
  await user.page.evaluate(async () => {
    const registration = await (await navigator.serviceWorker.ready).update();
    while (!registration.waiting) await new Promise((resume) => setTimeout(resume, 20));
  });
  host.isCut = true;
  for (let visits = 0; !(await user.page.getByText("Renewed").count()); visits++) {
    assert.ok(visits < 100, "the old version stays");
    await user.page.goto("about:blank");
    await user.page.waitForTimeout(200);
    await user.visit(`fen=${ROOK_WINS}`);
  }
  await user.headline("Black wins");
  assert.equal((await user.page.evaluate(() => caches.keys())).length, 2);
});

describe("installed, with the network cut", () => {
  before(async () => {
    for (const user of users) {
      user.base = site.url;
      await user.visit("setup");
      await user.sees("Keep the rest too");
      await user.page.evaluate(() => dispatchEvent(new Event("appinstalled")));
      await user.page.getByText("The site is on this device").waitFor({ timeout: 600_000 });
    }
    site.isCut = true;
    await Promise.all(users.map(({ page }) => page.reload()));
  });
  [board, analysis, practice].forEach((tests) => tests());

  test("a table that was never used answers, though its depths to win are not kept", async () => {
    await users[0].visit("fen=8/8/8/8/2q5/8/1P6/K5n1_b");
    await hasVerdict(users[0]);
    await users[0].sees("With best play");
  });
});
