// The sizes in docs/performance.md, held against what the browser fetches on a first visit.

import { gzipSync } from "node:zlib";
import { expect, Playground, ptxfix, readCase, test } from "./support.ts";

const UNTIL_INPUT = 350_000;
const UNTIL_RESULT = 900_000;

test("the editor takes input before the engine has come, and both stay within their sizes", async ({ page, site }) => {
  let sendEngine = (): void => {};
  const engineMayGo = new Promise<void>((resolve) => {
    sendEngine = resolve;
  });
  const asked: string[] = [];
  let gzipped = 0;
  site.rewrite = async (name: string, bytes: Buffer): Promise<Buffer> => {
    asked.push(name);
    if (name.endsWith("engine.wasm.xz")) await engineMayGo;
    // The offline copy starts with the first result. Holding it back keeps it out of that figure.
    if (name === "offline.js") await new Promise(() => {});
    gzipped += gzipSync(bytes).length;
    return bytes;
  };

  const app = new Playground(page);
  await page.goto(site.url);
  await app.input.press("ControlOrMeta+a");
  // In one piece: half of this line is not code, and would load the answers to errors.
  await page.keyboard.insertText("@typed.early = global i32 0");
  await expect(app.input).toHaveText("@typed.early = global i32 0");
  expect(await app.isBusy()).toBe(true);
  expect(asked).not.toContain("offline.js");
  const untilInput = gzipped;

  sendEngine();
  await app.settled();
  expect(await app.diff.locator("ins").allTextContents()).toEqual(["@typed_$_early"]);
  const untilResult = gzipped;

  console.log(`Gzipped bytes: ${untilInput} until the editor takes input, ${untilResult} until the first result.`);
  expect(untilInput).toBeLessThanOrEqual(UNTIL_INPUT);
  expect(untilResult).toBeLessThanOrEqual(UNTIL_RESULT);
});

/** Opens the page with no offline copy, and gives it with the gzipped size of each file that it has fetched. */
async function firstVisit(page, site): Promise<[Playground, Map<string, number>]> {
  const fetched = new Map<string, number>();
  site.rewrite = (name: string, bytes: Buffer) => {
    if (name === "offline.js") return new Promise(() => {});
    fetched.set(name.split("/").at(-1), gzipSync(bytes).length);
    return bytes;
  };
  const app = new Playground(page);
  await app.visit(site.url);
  return [app, fetched];
}

test("the examples need only the engine's first part, and other text brings the rest", async ({ page, site }) => {
  const [app, fetched] = await firstVisit(page, site);
  expect([...fetched.values()].reduce((sum, size) => sum + size)).toBeLessThanOrEqual(UNTIL_RESULT);
  for (const example of ["Symbol names", "Registers", "libdevice math"]) await app.choose("Examples", example);
  await app.press("Copy output");
  expect([...fetched.keys()]).not.toContain("engine-rest.xz");

  const module = readCase("math/clang22-openmp-math.ll");
  await app.paste(module);
  expect([...fetched.keys()]).toContain("engine-rest.xz");
  expect(await app.download()).toEqual(ptxfix(module));
});

test("a request that needs the engine's rest is answered for the run before it", async ({ page, site }) => {
  const [app, fetched] = await firstVisit(page, site);
  await app.press("Export…");
  expect(JSON.parse(String(await app.download("Download JSON report"))).files[0].renames[0].to).toBe("decay_$_rate");
  expect([...fetched.keys()]).toContain("engine-rest.xz");
});

test("a failed download of the engine's rest is no crash, and can be tried again", async ({ page, site }) => {
  const [app] = await firstVisit(page, site);
  site.rewrite = () => Promise.reject({ status: 503 });
  await app.paste(readCase("math/clang22-openmp-math.ll"));
  await expect(app.diff).toContainText("did not load");
  site.rewrite = (_name, bytes) => bytes;
  await app.press("Run it");
  await expect(app.substitutions).toContainText("__nv_");
});

test("the offline copy has the engine's rest", async ({ app, page, site }) => {
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  site.close();
  await app.reload();
  await app.paste(readCase("math/clang22-openmp-math.ll"));
  await expect(app.substitutions).toContainText("__nv_");
});
