import { closeSync, ftruncateSync, mkdirSync, openSync } from "node:fs";
import { expect, HEADER, ptxfix, test } from "./support.ts";

// More rows than a browser can lay out, even at one pixel in two.
const LINES = Array.from({ length: 900_000 }, (_, index) => `.global .u32 v${index % 300 ? "" : "."}${index};\n`);
const LARGE = `${HEADER}${LINES.join("")}.global .u32 last.one;\n`;

test("a large file shows few rows, scrolls to its end and exports whole", async ({ app, page }) => {
  await app.open("large.ptx", LARGE);
  await app.press("Output");
  await expect(app.diff).toContainText("v20;");
  await app.diff.getByRole("group", { name: "Lines" }).press("End");
  await expect(app.diff.getByText("last_$_one")).toBeInViewport();
  await app.press("Next page");
  await expect(app.renames).toContainText("101–200 of 3001");
  await app.renames.getByRole("button", { name: "v.45000", exact: true }).click();
  await app.settled();
  await expect(app.diff.getByText("v_$_45000")).toBeInViewport();
  expect(await page.locator("*").count()).toBeLessThan(8000);

  const whole = ptxfix(LARGE);
  expect((await app.download()).equals(whole)).toBe(true);
  await app.button("Copy output").click();
  await expect(app.toast).toContainText("Copied");
  expect(await page.evaluate(async () => (await navigator.clipboard.readText()).length)).toBe(whole.length);
});

test("long work shows progress, and newer input supersedes it", async ({ app, page }) => {
  await page.workers()[0].evaluate(() => {
    globalThis.postMessage = () => {};
  });
  await app.pick("slow.ptx", HEADER);
  // While the file is read, the bar shows at once, and there is no run yet to supersede.
  await expect(page.getByRole("progressbar")).toHaveText("Repairing…");
  await expect(page.getByRole("progressbar")).toHaveCSS("opacity", "1");
  await app.paste("@newer.text = global i32 0");
  await expect(app.renames).toContainText("newer_$_text");
  await expect(page.getByRole("progressbar")).toHaveCount(0);
});

test("opening a file shows progress before it is read", async ({ app, page }) => {
  await page.evaluate(() => {
    Blob.prototype.arrayBuffer = () => {
      const bar = document.querySelector("[role=progressbar]");
      document.title = `${bar.textContent} ${getComputedStyle(bar).opacity}`;
      return new Promise(() => {});
    };
  });
  await app.pick("large.ptx", HEADER);
  await expect(page).toHaveTitle("Opening large.ptx… 1");
  await expect(page.getByRole("progressbar")).toBeInViewport();
});

test("a slow file does not replace what came after it", async ({ app, page }) => {
  const slow = await page.evaluateHandle(() => {
    const [read, waiting] = [Blob.prototype.arrayBuffer, []];
    Blob.prototype.arrayBuffer = async function () {
      const bytes = await read.call(this);
      if (this.name === "slow.ll") await new Promise((resolve) => waiting.push(resolve));
      return bytes;
    };
    return waiting;
  });
  for (const next of [() => app.open("quick.ll", "@quick = global i8 0"), () => app.paste("@quick = global i8 0")]) {
    await app.pick("slow.ll", "@slow = global i8 0");
    await expect.poll(() => slow.evaluate((waiting) => waiting.length)).toBe(1);
    await next();
    await slow.evaluate((waiting) => waiting.pop()());
    await app.type("");
    expect(String(await app.download())).toBe("@quick = global i8 0");
  }
});

test("past 128 MiB the page points to the command line", async ({ app, page }, info) => {
  mkdirSync(info.outputPath(), { recursive: true });
  const file = openSync(info.outputPath("huge.ll"), "w");
  ftruncateSync(file, (128 << 20) + 1);
  closeSync(file);
  await page.locator("input[type=file]").setInputFiles(info.outputPath("huge.ll"));
  await app.settled();
  await expect(app.toast).toContainText("command line");
  await expect(app.input).toContainText("@decay");
});
