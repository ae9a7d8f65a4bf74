// Bitcode as input, and the user's own libdevice.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, Playground, ptxfix, test } from "./support.ts";

const LIBDEVICE = `${process.env.PTXFIX_JUDGES}/libdevice.bc`;
const SAMPLE = readFileSync("tests/core/bitcode/sample.bc");

async function choose(app, file) {
  const [chooser] = await Promise.all([
    app.page.waitForEvent("filechooser"),
    app.button("Choose libdevice.10.bc").click(),
  ]);
  await chooser.setFiles(file);
  await expect(app.toast).toBeVisible();
  await app.settled();
}

test("libdevice is picked once, and the opening example then builds with plain llc and ptxas", async ({ app }) => {
  const example = await app.page.evaluate(() =>
    Array.from(document.querySelectorAll(".cm-line"), (line) => line.textContent).join("\n"),
  );
  await expect(app.substitutions).toContainText("nvvm/libdevice");
  await choose(app, LIBDEVICE);
  await expect(app.page.getByLabel("CUDA", { exact: true })).toHaveValue("any");
  await app.paste("@other = global i32 0");
  await app.reload();
  await app.paste(example);
  await expect(app.verdict).toHaveText(/^Builds for [^,]*$/);
  await expect(app.button("Choose libdevice.10.bc")).toHaveCount(0);

  await app.press("Copy output");
  const build = `llc-19 -mcpu=sm_80 -o - | "$PTXFIX_JUDGES/bin/ptxas-12" -arch=sm_80 /dev/stdin -o /dev/null`;
  const copied = await app.clipboard();
  expect(copied).toContain("define internal float @__nv_");
  expect(copied).toBe(String(ptxfix(example, "--link", LIBDEVICE)));
  expect(spawnSync("bash", ["-o", "pipefail", "-c", build], { input: copied, encoding: "utf8" })).toMatchObject({
    status: 0,
    stderr: "",
  });
});

test("the linked code is one fold, stays out of links and bug reports, and can be removed", async ({ app, page }) => {
  await app.open("k.bc", SAMPLE);
  const link = await app.share();
  // Opening a file of this name is the same as choosing it.
  await app.pick("libdevice.10.bc", readFileSync(LIBDEVICE));
  await expect(app.button("Options 1")).toBeVisible();
  await app.settled();
  expect(await app.share()).toBe(link);
  await expect(page.locator(".command")).toContainText("ptxfix k.bc --link libdevice.10.bc");

  await app.button("Export…").click();
  await page.getByRole("button", { name: /^Copy .*Markdown/ }).click();
  await expect.poll(() => app.clipboard()).toContain("+; Begin of linked code\n+; ...\n+; End of linked code");

  await app.diff.locator(".scroller").evaluate((box) => box.scrollTo(0, box.scrollHeight));
  await expect(app.diff).not.toContainText("Begin of linked code");
  await app.diff.getByRole("button", { name: /Show \d+ linked lines/ }).click();
  await expect(app.diff).toContainText("Begin of linked code");

  await app.inOptions(() => app.press("Remove libdevice.10.bc"));
  await expect(await app.commands()).toContainText("llvm-link");
  await app.reload();
  await expect(app.button("Choose libdevice.10.bc")).toBeVisible();
});

test("a file that is not libdevice is refused, and nothing is kept", async ({ app }) => {
  await choose(app, { name: "k.bc", mimeType: "", buffer: SAMPLE });
  await expect(app.toast).toContainText("k.bc is not linked. It is not libdevice.");
  await app.reload();
  await expect(app.button("Choose libdevice.10.bc")).toBeVisible();
});

test("a libdevice that was kept in version 1 of the format is linked", async ({ app, page }) => {
  await page.evaluate(async (bytes) => {
    const opening = indexedDB.open("ptxfix-libdevice", 1);
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    const writing = opening.result.transaction("files", "readwrite");
    writing
      .objectStore("files")
      .put({ version: 1, bytes: Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0)) }, "libdevice");
    await new Promise((resolve) => writing.addEventListener("complete", resolve));
  }, readFileSync(LIBDEVICE).toString("base64"));
  await app.reload();
  await expect(await app.commands()).toHaveText(/ptxas/);
  await expect(await app.commands()).not.toContainText("libdevice");
});

test("bitcode opens as its text, and only then does the reader load", async ({ page, site }) => {
  const asked: string[] = [];
  site.rewrite = async (name: string, bytes: Buffer): Promise<Buffer> => {
    asked.push(name);
    // The offline copy would fetch everything.
    if (name === "offline.js") await new Promise(() => {});
    return bytes;
  };
  const app = new Playground(page);
  await app.visit(site.url);
  expect(asked.join()).not.toMatch(/bitcode|reader/);
  await app.open("k.bc", SAMPLE);
  expect(asked.join()).toContain("bitcode.wasm");
  await expect(app.diff.locator("del").first()).toHaveText("@hit.count");
  await expect(app.diagnostics).toContainText("sample.cu:4:11");
  const [file] = await Promise.all([page.waitForEvent("download"), app.button("Download").click()]);
  expect(file.suggestedFilename()).toBe("k.fixed.ll");
  expect(readFileSync(await file.path())).toEqual(ptxfix(SAMPLE));
});
