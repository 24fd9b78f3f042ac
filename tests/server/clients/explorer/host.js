// A plain file server. It knows only the types of pages, and serves no ranges and no compression.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const SUBFOLDER = "/some/folder/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

export class Host {
  /** Whether every connection fails. */
  isCut = false;
  sentBytes = 0;
  /** A test may change what is sent. */
  alter = (path, bytes) => bytes;

  static async of(folder) {
    const host = new Host();
    host.server = createServer(async (request, response) => {
      if (host.isCut) return request.socket.destroy();
      const path = new URL(request.url, "http://host").pathname.replace(/\/$/, "/index.html");
      const found = path.startsWith(SUBFOLDER) && await readFile(join(folder, path.slice(SUBFOLDER.length))).catch(() => null);
      const bytes = found ? host.alter(path, found) : "";
      host.sentBytes += bytes.length;
      response.writeHead(found ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" }).end(bytes);
    });
    await once(host.server.listen(0, "127.0.0.1").unref(), "listening");
    host.url = `http://127.0.0.1:${host.server.address().port}${SUBFOLDER}`;
    return host;
  }
}
