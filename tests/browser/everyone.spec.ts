import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./support.ts";

async function seriousFindings(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

for (const colorScheme of ["light", "dark"]) {
  for (const width of [1366, 375]) {
    test(`${colorScheme} at ${width} px fits and passes axe`, async ({ app, page, site }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 768 });
      await app.settled();
      await expect(app.diff).toContainText("__nv_expf");
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      expect(await seriousFindings(page)).toEqual([]);
      await app.press("Side by side");
      await app.commands();
      await app.button("Find").click();
      await app.inOptions(async () => {
        expect(await seriousFindings(page)).toEqual([]);
        await app.button("Rules…").click();
        await page.getByLabel("Search the rules").fill("name");
        expect(await seriousFindings(page)).toEqual([]);
        await app.press("Close Rules");
      });
      await app.paste(".version 9.0\n.target sm_80\n.entry k() { mull.lo.u32 %r, 1, 2; }");
      await app.explain("ptxas k.ptx, line 1; fatal   : Unsupported .version 9.0; current version is '8.8'");
      expect(await seriousFindings(page)).toEqual([]);
      await app.history();
      expect(await seriousFindings(page)).toEqual([]);
      await page.goto(`${site.url}rules.html`);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      expect(await seriousFindings(page)).toEqual([]);
    });
  }
}

test("the theme switches and is remembered", async ({ app, page }) => {
  await app.button("Switch between light and dark").click();
  await app.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("Tab reaches every control, and Enter works them", async ({ app, page }) => {
  await expect(app.renames.getByRole("button", { name: "decay.rate" })).toBeVisible();
  const controls = page
    .locator("button:enabled, a, input, select, textarea, [contenteditable], [role=separator]")
    .visible();
  for (let presses = 2 * (await controls.count()); presses > 0; presses--) {
    await page.keyboard.press("Tab");
    await page.evaluate(() => Object.assign(document.activeElement, { reached: true }));
  }
  expect(await controls.evaluateAll((all) => all.filter((one) => !one.reached).map((one) => one.outerHTML))).toEqual(
    [],
  );
  await app.substitutions.getByRole("button", { name: "llvm.exp.f32" }).press("Enter");
  await app.settled();
  await expect(app.input).toBeFocused();
  await expect(page.locator(".cm-activeLine")).toContainText("llvm.exp.f32");
});

test("Copy has a shortcut, which works while typing", async ({ app, page }) => {
  await app.paste("@a.b = global i32 0");
  await page.keyboard.type("1");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(app.toast).toContainText("Copied");
  expect(await app.clipboard()).toBe("@a_$_b = global i32 01");
});

test("on a phone the verdict and Copy are on the first screen", async ({ app, page }) => {
  await page.setViewportSize({ width: 375, height: 553 });
  for (const part of [app.verdict, app.button("Copy output")]) await expect(part).toBeInViewport({ ratio: 1 });
});
