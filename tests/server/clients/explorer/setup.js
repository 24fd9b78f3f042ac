import assert from "node:assert/strict";
import { ROOK_WINS, browse } from "./driver.js";

const EN_PASSANT = "8/8/8/8/3pP3/8/7P/k7 b - e3 0 1";
const LATE = "8/7R/7K/8/8/8/8/n6k w - - 90 70";

export default function tests() {
  browse("a position is set up and explored", "setup", async (user) => {
    await user.sees("the board is empty");
    await user.press("White king");
    await user.hit(user.square("d5"));
    await user.hit(user.square("d4"));
    await user.press("Remove");
    await user.hit(user.square("d4"));
    await user.press("Black rook");
    await user.hit(user.square("f2"));
    await user.press("Black rook");
    await user.play("f2f1");
    await user.press("Black to move");
    await user.follow("Explore this position");
    await user.sees("32 plies away");
    await user.shows(ROOK_WINS);
  });

  browse("en passant and the clock are kept, and can be set", `fen=${EN_PASSANT}`, async (user) => {
    await user.follow("Set up");
    await user.sees("Explore this position");
    await user.shows(EN_PASSANT);
    await user.headline("Draw");
    await user.choose("En passant", "None");
    await user.headline("wins");
    await user.enter("FEN", LATE);
    await user.headline("the fifty-move rule saves");
    await user.type("Clock", "3");
    await user.shows(LATE.replace("90", "3"));
    await user.headline("wins");
  });

  browse("a FEN counts as soon as it is in its box, and Clear is undone", `setup&fen=${ROOK_WINS}`, async (user, page) => {
    await user.press("Clear");
    await user.sees("the board is empty");
    await user.press("Undo");
    await user.shows(ROOK_WINS);
    await user.type("FEN", "8/8 w");
    await user.headline("Not a position yet");
    assert.equal(await page.getByRole("link", { name: "Explore this position" }).count(), 0);
    await user.type("FEN", LATE);
    await user.follow("Explore this position");
    await user.sees("Paste a game");
    await user.shows(LATE);
  });

  browse("a reload keeps a board that is no position yet", `setup&fen=${ROOK_WINS}`, async (user, page) => {
    await user.press("White pawn");
    await user.hit(user.square("a8"));
    await page.reload();
    await user.sees("no pawn can stand on a back rank");
    assert.deepEqual(await Promise.all(["a8", "d5", "f1"].map(user.manOn)), ["P", "K", "r"]);
  });

  browse("a swipe scrolls, and edits nothing", "setup", async (user, page) => {
    await user.press("Starting position");
    for (const tool of ["", "Black queen"]) {
      if (tool) await user.press(tool);
      await page.evaluate(() => scrollTo(0, 0));
      await user.swipe(await user.middleOf("e2"), await user.middleOf("e6"));
      await page.waitForFunction(() => scrollY > 0);
      assert.match(await user.field("FEN").inputValue(), /^rnbqkbnr\/pppppppp\/8\/8\/8\/8\/PPPPPPPP\/RNBQKBNR /);
    }
  }, { by: ["touch"] });
}
