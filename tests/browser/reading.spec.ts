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

test("a tool's error is traced to its finding, beside the code or pasted with it", async ({ app, page }) => {
  const error = "ptxas k.ptx, line 305; fatal   : Parsing error near '.one': syntax error";
  const explanation = app.diagnostics.locator(".explanation");
  await app.paste(SPREAD);
  await page.getByLabel("Error from llc or ptxas").fill(error);
  await app.settled();
  await expect(explanation).toContainText("second.one");
  await expect(page.locator(".cm-activeLine")).toContainText("second.one");
  await page.getByLabel("Error from llc or ptxas").fill("ptxas k.ptx, line 9; error   : Something new");
  await app.settled();
  await expect(explanation).toContainText("No finding explains");
  await page.getByLabel("Error from llc or ptxas").clear();
  await app.settled();
  await app.paste(`${error}\n${SPREAD}`);
  await expect(explanation).toContainText("second.one");
});

test("the text, the patch, the report and the Markdown export", async ({ app }, info) => {
  await app.open("k.ptx", SPREAD);
  await app.button("Copy").click();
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
