import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, HEADER, ptxfix, test } from "./support.ts";

const filler = (from) => Array.from({ length: 300 }, (_, index) => `.global .u32 v${from + index};\n`).join("");
const SPREAD = `${HEADER}.global .u32 first.one;\n${filler(0)}.global .u32 second.one;\n${filler(300)}`;

test("the diff folds, unfolds, steps and changes its view", async ({ app }) => {
  await app.paste(SPREAD);
  await expect(app.diff).not.toContainText("v10;");
  await app.press("Show 294 unchanged lines");
  await expect(app.diff).toContainText("v10;");
  await app.press("Next change");
  await app.press("Next change");
  await expect(app.diff.locator(".current")).toContainText("second.one");
  await expect(app.diff.locator(".current")).toBeInViewport();
  await app.press("Side by side");
  await expect(app.diff.locator(".current code")).toHaveText([/second\.one/, /second_\$_one/]);
  await app.press("Previous change");
  await expect(app.diff.locator(".current")).toContainText("first.one");
  await app.press("Output");
  await expect(app.diff.locator("del")).toHaveCount(0);
  await expect(app.diff.locator(".keyword").first()).toHaveText(".version");
});

test("a row or a diagnostic leads to its place, and tables filter", async ({ app, page }) => {
  await app.paste(SPREAD);
  await page.getByLabel("Filter renames").fill("SECOND");
  await app.settled();
  await expect(app.renames.locator("tbody tr")).toHaveCount(1);
  await app.renames.locator("tbody tr").click();
  await app.settled();
  await expect(page.locator(".cm-activeLine")).toContainText("second.one");
  await expect(app.diff.locator(".current")).toContainText("second.one");
  await app.diagnostics.getByRole("button", { name: "first.one" }).click();
  await app.settled();
  await expect(page.locator(".cm-activeLine")).toContainText("first.one");
  await expect(app.diagnostics.getByRole("link").first()).toHaveAttribute("href", "rules.html#illegal-name");
});

test("Next change scrolls sideways to the edit, and long lines can wrap", async ({ app, page }) => {
  const long = `\t.global .u32 ${"f".repeat(400)}; .global .u32 at.end;\n`;
  await app.paste(`${SPREAD}${long}${filler(600)}`);
  await app.press("Previous change");
  await expect(app.diff.locator("ins", { hasText: "at_$_end" })).toBeInViewport({ ratio: 1 });
  await app.press("Next change");
  await expect(app.diff.locator("ins", { hasText: "first_$_one" })).toBeInViewport({ ratio: 1 });

  await app.press("Wrap");
  for (const mode of ["Side by side", "Output", "Unified"]) {
    await app.press(mode);
    await app.diagnostics.getByRole("button", { name: "at.end" }).first().click();
    await app.settled();
    await expect(app.diff.locator("ins", { hasText: "at_$_end" })).toBeInViewport({ ratio: 1 });
    const overflowing = (all) =>
      all.filter((one) => one.scrollWidth > one.clientWidth || one.scrollHeight > one.clientHeight);
    expect(await app.diff.locator("code").evaluateAll(overflowing)).toEqual([]);
  }
  await app.reload();
  expect(await page.locator(".cm-scroller").evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
});

test("a selection in the Output view copies every line in it", async ({ app, page }) => {
  await app.paste(SPREAD);
  await app.press("Output");
  const [lines, output] = [app.diff.getByRole("group", { name: "Lines" }), String(ptxfix(SPREAD))];
  await lines.getByText(".target").click({ position: { x: 1, y: 5 } });
  await lines.evaluate((box) => box.scrollTo(0, 500 * 20));
  await lines.getByText("v500", { exact: true }).click({ position: { x: 1, y: 5 }, modifiers: ["Shift"] });
  await lines.evaluate((box) => box.scrollTo(0, 250 * 20));
  await expect(lines).toContainText("v250;");
  await page.keyboard.press("ControlOrMeta+c");
  expect(await app.clipboard()).toBe(output.slice(output.indexOf(".target"), output.indexOf("v500;")));

  // A drag past the edge scrolls the box.
  await lines.evaluate((box) => box.scrollTo(0, 0));
  await page.evaluate(() => getSelection().removeAllRanges());
  await lines.getByText(".version").hover({ position: { x: 1, y: 5 } });
  await page.mouse.down();
  const box = await lines.boundingBox();
  await page.mouse.move(box.x + 300, box.y + box.height + 60, { steps: 5 });
  await expect(lines.getByText("v599", { exact: true })).toBeInViewport();
  await page.mouse.up();
  await page.keyboard.press("ControlOrMeta+c");
  expect(await app.clipboard()).toBe(output.trimEnd());

  await lines.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+c");
  expect(await app.clipboard()).toBe(output);
});

test("a selection in the diff that would be copied in part is refused", async ({ app, page }) => {
  await app.paste(SPREAD);
  await app.press("Show 294 unchanged lines");
  await app.diff.getByRole("group", { name: "Lines" }).press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+c");
  await expect(app.toast).toContainText("Nothing was copied");
});

test("panes resize, and empty ones give up their room", async ({ app, page }) => {
  const size = async (part) => await part.boundingBox();
  const [diff, renames] = [await size(app.diff), await size(app.renames)];
  const bar = await size(page.getByRole("separator", { name: "Resize the columns" }));
  await page.mouse.move(bar.x + 4, bar.y + 200);
  await page.mouse.down();
  await page.mouse.move(bar.x + 4 - 200, bar.y + 200);
  await page.mouse.up();
  expect((await size(app.diff)).width).toBeCloseTo(diff.width + 200, -1.5);
  await page.getByRole("separator", { name: "Resize the renamed symbols" }).press("ArrowUp");
  expect((await size(app.renames)).height).toBeGreaterThan(renames.height);

  await app.paste(HEADER);
  for (const empty of [app.renames, app.substitutions, app.diagnostics])
    expect((await size(empty)).height).toBeLessThan(45);
});

test("the text, the patch, the report and the Markdown export", async ({ app }, info) => {
  await app.open("k.ptx", SPREAD);
  await app.button("Copy output").click();
  await expect(app.toast).toContainText("Copied");
  expect(await app.clipboard()).toBe(String(ptxfix(SPREAD)));

  await app.button("Export…").click();
  const cwd = info.outputPath();
  mkdirSync(cwd, { recursive: true });
  writeFileSync(`${cwd}/k.ptx`, SPREAD);
  execFileSync("git", ["init", "--quiet"], { cwd });
  execFileSync("git", ["apply"], { cwd, input: await app.download("Download patch") });
  expect(readFileSync(`${cwd}/k.ptx`)).toEqual(ptxfix(SPREAD));

  const report = JSON.parse(await app.download("Download JSON report"));
  const fromCommandLine = JSON.parse(ptxfix(SPREAD, "--check", "--report", "-"));
  expect(report).toEqual({ schema: 1, files: [{ ...fromCommandLine.files[0], path: "k.ptx" }] });
  expect(String(await app.download("Download Markdown"))).toContain("- `first.one` → `first_$_one`");
});

test("a pasted text gets a name for its patch", async ({ app, page }, info) => {
  await app.paste(SPREAD);
  await app.button("Export…").click();
  await page.getByLabel("File name").pressSequentially("src/my k.ptx");
  const cwd = info.outputPath();
  mkdirSync(`${cwd}/src`, { recursive: true });
  writeFileSync(`${cwd}/src/my k.ptx`, SPREAD);
  execFileSync("git", ["init", "--quiet"], { cwd });
  execFileSync("git", ["apply"], { cwd, input: await app.download("Download patch") });
  expect(readFileSync(`${cwd}/src/my k.ptx`)).toEqual(ptxfix(SPREAD));
  await expect(app.toast).toContainText("Downloaded my k.ptx.patch");
});
