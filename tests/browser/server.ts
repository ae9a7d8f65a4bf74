import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

/** Serves a folder under a sub-path, on a free loopback port. `rewrite` may change each file on its way out,
 * or throw an error with the `status` to answer. `alias` may serve one file for another. */
export async function serve(folder, prefix = "/tools/ptxfix/") {
  const site = { url: "", served: new Map(), alias: (name) => name, rewrite: (_name, bytes) => bytes, close: () => {} };
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, site.url).pathname;
    const name = path.slice(prefix.length).replace(/(^|\/)$/, "$1index.html");
    try {
      if (!path.startsWith(prefix)) throw new Error("outside the site");
      const bytes = await site.rewrite(name, await readFile(join(folder, site.alias(name))));
      site.served.set(name, bytes);
      response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" }).end(bytes);
    } catch (error) {
      response.writeHead(error.status ?? 404).end();
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  site.url = `http://127.0.0.1:${server.address().port}${prefix}`;
  site.close = () => {
    server.close();
    server.closeAllConnections();
  };
  return site;
}
