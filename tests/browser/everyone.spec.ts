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
      await app.button("Rules").click();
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
  const controls = page.locator("button:enabled, a, input, select, textarea, [contenteditable]").visible();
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
