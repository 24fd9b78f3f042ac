// The offer to build the first tables, for a user who has no command line.

import { buildTables } from "./api.js";
import { actions, button, fill, html, messageOf } from "./dom.js";

const INVITATION = "antitb can build every table of up to four men on this computer. That takes about a minute, and 220 MB of disk.";

/** There is only one, so that its bar follows the user from page to page. */
export const offer = html("div", { class: "missing" });

/** @param {string} text */
const draw = (text) => fill(offer, html("p", { role: "status" }, text), actions(button("Build the tables", build)));

async function build() {
  const bar = html("progress", { "aria-label": "Building the tables" });
  fill(offer, html("p", { role: "status" }, "Building the tables. Each one works as soon as it is built."), bar);
  try {
    await buildTables(({ done }) => (bar.value = done));
    draw(INVITATION);
    offer.remove();
  } catch (error) {
    draw(messageOf(error));
  }
}

draw(INVITATION);
