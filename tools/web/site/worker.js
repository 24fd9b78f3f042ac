// Answers the page's questions. Its first message is what it starts from.

import { Explorer, initSync, useFiles } from "./antitb.js";
import { fetchedFiles } from "./files.js";

/** @type {Explorer | undefined} */
let explorer;

/** @param {MessageEvent<import("./connection.js").Question>} message */
function answer({ data: { route, query, body } }) {
  try {
    explorer ??= new Explorer();
  } catch (error) {
    return postMessage({ status: 500, body: new TextEncoder().encode(error instanceof Error ? error.message : String(error)) });
  }
  const reply = explorer.answer(route, query, body);
  postMessage({ status: reply.status, body: reply.body });
  reply.free();
}

/** @param {MessageEvent<import("./connection.js").Supplies>} message */
onmessage = ({ data: { code, contents } }) => {
  initSync({ module: code });
  useFiles(fetchedFiles(contents));
  onmessage = answer;
};
