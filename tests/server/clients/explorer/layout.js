import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { DESKTOP, PHONE, ROOK_WINS, User, searching } from "./driver.js";

const LANDSCAPE = { ...PHONE, viewport: { width: 740, height: 360 } };
const GAME = `fen=${ROOK_WINS}&white=Ann&black=Bob#moves=Rf5+(+Ra1+{+a+comment+}+)+Ke5`;

/** Each page, with what it shows last. */
const PAGES = [
  ["", ".expected:not(:empty)"],
  [`fen=${ROOK_WINS}&map=f1`, ".legend"],
  ["fen=kk6/8/8/8/8/8/8/4KKKK_w", "code"],
  ["setup", ".palette"],
  ["tables&find=KQR", ".tables"],
  ["material=KPvN", ".zugzwangs a"],
  ["practice", ".card"],
  ["practice&line=e2e3+g7g6", ".movable"],
  [`drill&fen=${ROOK_WINS}#moves=f1f5&mistakes=0_f1a1_0`, ".movable"],
  ["puzzle&fen=8/P7/8/8/8/8/8/n1K5_w#moves=c1c2", ".movable"],
  [GAME, ".score"],
];

async function onEachPage(device, check) {
  const user = await User.open(device.hasTouch ? "touch" : "mouse", searching, device);
  for (const [query, last] of PAGES) {
    await user.visit(query);
    if (query === GAME) await user.press("Review the game");
    await user.page.locator(last).first().waitFor();
    await check(user, query);
  }
  await user.finish();
}

export default function tests() {
  for (const [name, device] of Object.entries({ "a desktop": DESKTOP, "a dark phone": { ...PHONE, colorScheme: "dark" } })) {
    test(`axe finds nothing serious on ${name}`, () => onEachPage(device, async ({ page }, query) => {
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(serious.map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary]), [], query);
    }));
  }

  for (const [name, device] of Object.entries({ upright: PHONE, "on its side": LANDSCAPE })) {
    test(`a phone ${name} shows the board with its moves, and nothing is wider than it at any size of text`, () => onEachPage(device, async (user, query) => {
      const { page } = user;
      if (query === "") {
        for (const part of [".board", "h1", ".moves [data-uci]"]) assert.ok(await user.isOnScreen(page.locator(part).first()), part);
      }
      for (const size of ["", "200%"]) {
        const overflowing = await page.evaluate(([fontSize, width]) => {
          document.documentElement.style.fontSize = fontSize;
          const isOut = (element) => element.getBoundingClientRect().right > width + 1 || (element.matches("button, a") && element.scrollWidth > element.clientWidth + 1);
          return [...document.querySelectorAll("body *:not(svg *)")].filter(isOut).map((element) => `${element.tagName}.${element.className}: ${element.textContent.slice(0, 40)}`);
        }, [size, device.viewport.width]);
        assert.deepEqual(overflowing.slice(0, 3), [], `${query} at ${size}`);
      }
    }));
  }
}
