import assert from "node:assert/strict";
import { ROOK_WINS, browse } from "./driver.js";

const MARKUP = "8/8/8/8/8/8/8/K6k <img/src=x/onerror=alert(1)>";
const AFTER_RA1 = "8/8/8/3K4/8/8/8/r7 w";

export default function tests() {
  browse("a move changes the board, the verdict and the address", `fen=${ROOK_WINS}`, async (user, page) => {
    await user.sees("32 plies away");
    await user.play("f1a1");
    await user.sees("White to move. With best play");
    assert.equal(await user.manOn("a1"), "r");
    assert.equal(page.url(), `${user.base}?fen=8/8/8/3K4/8/8/8/5r2_b_-_-_0_1#moves=Ra1&at=1`);
    await user.press(/^Kc4/);
    await user.shows("8/8/8/8/2K5/8/8/r7 b");
    await user.press("Flip the board (F)");
    assert.equal(await page.locator(".square").first().getAttribute("data-square"), "h1");
  });

  browse("a man is dragged", `fen=${ROOK_WINS}`, async (user) => {
    if (user.means === "mouse") await user.square("f1").dragTo(user.square("a1"));
    else await user.swipe(await user.middleOf("f1"), await user.middleOf("a1"));
    await user.shows(AFTER_RA1);
  }, { by: ["mouse", "touch"] });

  browse("only the capture can be played when there is one", "fen=7k/8/8/8/8/8/n7/KR6_w", async (user, page) => {
    await user.sees("White must capture");
    assert.equal(await page.locator(".movable").count(), 1);
    await user.play("a1b2");
    assert.equal(await user.manOn("a1"), "K");
    await user.play("a1a2");
    await user.shows("7k/8/8/8/8/8/K7/1R6 b");
  }, { by: ["mouse", "touch"] });

  browse("a pawn promotes to the man that is chosen", "fen=8/1P6/8/8/8/4p3/8/7k_w", async (user) => {
    await user.play("b7b8");
    const [square, choice] = await Promise.all([user.square("b8"), user.page.getByRole("dialog").getByRole("button").first()].map((part) => part.boundingBox()));
    assert.ok(Math.hypot(square.x - choice.x, square.y - choice.y) < 2);
    await user.press("White knight");
    await user.shows("1N6/8/8/8/8/4p3/8/7k b");
  });

  browse("a bad FEN is explained on the screen as text, and the position stays", `fen=${ROOK_WINS}`, async (user, page) => {
    await user.enter("FEN", MARKUP);
    await user.sees('the side to move is "<img/src=x/onerror=alert(1)>"');
    assert.ok(await user.isOnScreen(page.locator(".problem:not(:empty)")));
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await user.manOn("f1"), "r");
  });

  browse("markup in the address stays text", "", async (user, page) => {
    for (const prefix of ["fen=", "practice&fen=", "setup&fen=", "drill&fen=", "material=", "white="]) {
      await user.visit(prefix + encodeURIComponent(MARKUP) + (prefix === "white=" ? "#moves=e3" : ""));
      await user.sees("<img/src=x");
      assert.equal(await page.locator("img").count(), 0);
    }
  }, { by: ["mouse"] });

  browse("the map marks every free square, and moves the man", `fen=${ROOK_WINS}`, async (user, page) => {
    await user.press("Map the Black rook on f1");
    await page.locator(".legend").waitFor();
    assert.equal(await page.locator(".mark").count(), 63);
    assert.match(await user.square("d1").getAttribute("title"), /^White wins, DTZ 1(, DTW 1)?$/);
    await user.hit(user.square("h2"));
    await user.shows("8/8/8/3K4/8/8/7r/8 b");
  });

  browse("the map keeps a right to capture en passant", "fen=8/8/8/8/3pP3/8/7P/k7_b_-_e3&map=a1", async (user, page) => {
    await page.locator(".legend").waitFor();
    await user.hit(user.square("a2"));
    await user.shows("8/8/8/8/3pP3/8/k6P/8 b - e3");
  });

  browse("a third repetition draws, and so does the clock", "fen=8/8/8/3K4/8/8/8/5r2_b", async (user) => {
    await user.play("f1f2 d5d6 f2f1 d6d5 f1f2 d5d6 f2f1 d6d5");
    await user.headline("Draw by repetition");
    await user.press("Map the Black rook on f1");
    await user.sees(/If a new game began with the rook on another square.*plies to the next capture/);
    assert.equal(await user.square("f1").getAttribute("title"), "Draw");
    await user.visit("fen=8/8/8/3K4/8/8/8/5r2_b_-_-_99_80");
    await user.play("f1f2");
    await user.headline("Draw by the fifty-move rule");
  });
}
