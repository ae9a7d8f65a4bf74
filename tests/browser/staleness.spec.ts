// `aria-busy` is true for as long as anything shown is stale. So these tests read each result once, with no retry.

import type { Page } from "@playwright/test";
import { expect, type Playground, TRIPLE, test } from "./support.ts";

const MODULE = `${TRIPLE}@a.b = global i32 0
declare float @llvm.sin.f32(float)
define float @f(float %x) {
  %y = call float @llvm.sin.f32(float %x)
  ret float %y
}
define ptx_kernel void @k() {
  ret void
}
`;

/** Makes the worker's replies come one by one, far enough apart for a test to look in between. */
function delayReplies(page: Page): Promise<void> {
  return page.workers()[0].evaluate(() => {
    const send = postMessage;
    let queue = Promise.resolve();
    globalThis.postMessage = (reply: unknown) => {
      queue = queue.then(() => new Promise((resolve) => setTimeout(resolve, 300))).then(() => send(reply));
    };
  });
}

async function shown(app: Playground): Promise<Record<string, string[]>> {
  const parts = {
    diff: app.diff.locator("del"),
    renames: app.renames.locator(".place"),
    substitutions: app.substitutions.locator(".place"),
    diagnostics: app.diagnostics.getByRole("link", { name: /^(illegal-name|libdevice-math)$/ }),
    marks: app.input.locator(".cm-lintRange"),
  };
  const read = Object.entries(parts).map(async ([name, part]) => [name, await part.allTextContents()]);
  return Object.fromEntries(await Promise.all(read));
}

test("the page is busy until every part shows the new text, and then the new options", async ({ app, page }) => {
  await delayReplies(page);
  await app.paste(MODULE);
  expect(await shown(app)).toEqual({
    diff: ["@a.b", "@llvm.sin.f32", "@llvm.sin.f32"],
    renames: ["a.b"],
    substitutions: ["llvm.sin.f32"],
    diagnostics: ["illegal-name", "libdevice-math"],
    marks: ["@a.b", "@llvm.sin.f32"],
  });

  await app.switchOff("illegal-name");
  expect(await shown(app)).toEqual({
    diff: ["@llvm.sin.f32", "@llvm.sin.f32"],
    renames: [],
    substitutions: ["llvm.sin.f32"],
    diagnostics: ["libdevice-math"],
    marks: ["@llvm.sin.f32"],
  });
});

test("a panel is busy until the rows that it asked for have come", async ({ app, page }) => {
  await delayReplies(page);
  await app.button("Output").click();
  await app.settled();
  expect(await app.diff.locator("del").count()).toBe(0);

  await page.getByLabel("Filter renames").fill("decay");
  await app.settled();
  expect(await app.renames.locator(".place").allTextContents()).toEqual(["decay.rate"]);

  await app.paste(MODULE);
  expect(await (await app.explain("ptxas k.ptx, line 9; error   : Something new")).count()).toBe(1);
});

test("the page is busy while it reads a file", async ({ app, page }) => {
  const reading = await page.evaluateHandle(() => {
    const read = Blob.prototype.arrayBuffer;
    const { promise, resolve } = Promise.withResolvers<void>();
    Blob.prototype.arrayBuffer = function (this: Blob) {
      return promise.then(() => read.call(this));
    };
    return { finish: resolve };
  });
  await app.pick("k.ll", MODULE);
  expect(await app.isBusy()).toBe(true);
  await reading.evaluate(({ finish }) => finish());
  await app.settled();
  expect((await shown(app)).renames).toEqual(["a.b"]);
});

test("a crash while rows are on their way ends the wait, and says so", async ({ app, page }) => {
  await app.loadWholeEngine();
  await page.workers()[0].evaluate(() => {
    const send = postMessage;
    // The diff may still ask for rows of its own, so only the filter's request crashes.
    const filtered = new Set();
    addEventListener("message", ({ data }) => JSON.stringify(data).includes("decay") && filtered.add(data.id));
    globalThis.postMessage = (reply: { id: number }) =>
      setTimeout(() => send(filtered.has(reply.id) ? { id: reply.id, crash: "unreachable" } : reply));
  });
  await page.getByLabel("Filter renames").fill("decay");
  await app.settled();
  expect(await app.diff.textContent()).toContain("crashed");
  expect(Object.values(await shown(app)).flat()).toEqual([]);
});

test("a download asked for while the page is busy has the new text", async ({ app, page }) => {
  await app.paste("@a.b = global i32 0");
  await delayReplies(page);
  await page.keyboard.type("1");
  expect(String(await app.download())).toBe("@a_$_b = global i32 01");
});
