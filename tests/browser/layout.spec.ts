// What a newcomer sees, and the controls around it.

import { expect, HEADER, test } from "./support.ts";

const GUESSES = `${HEADER}.visible .entry k()\n{\n.reg .f32 %f;\ndiv.f32 %f, %f, 3.0;\n}\n`;

test("at 1366×650 the diff has 300 px, and every row of both tables is in view", async ({ app, page }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await app.settled();
  expect((await app.diff.boundingBox()).height).toBeGreaterThanOrEqual(300);
  const rows = page.locator("tbody tr");
  await expect(rows).toHaveCount(3);
  for (const row of await rows.all()) await expect(row).toBeInViewport({ ratio: 0.99 });
  expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(650);
});

test("only the toolchain is in view, and a button counts the other options", async ({ app, page }) => {
  await expect(page.getByRole("group", { name: "Toolchain" }).getByRole("combobox")).toHaveCount(3);
  await expect(page.getByRole("checkbox")).toHaveCount(0);
  await app.choose("LLVM", "19");
  await expect(app.button("Options")).toBeVisible();
  await app.tick("Minimal");
  await app.switchOff("alias");
  await expect(app.button("Options 2")).toBeVisible();
  await app.inOptions(() => app.press("Reset options"));
  await expect(page.locator(".command")).toHaveText("ptxfix input.ll --llvm 19");
});

test("each button that copies says what", async ({ app, page }) => {
  await app.commands();
  const labels = await page.locator("button", { hasText: /^Copy/ }).allTextContents();
  expect(labels.sort()).toEqual([
    "Copy JSON report",
    "Copy Markdown",
    "Copy command line",
    "Copy commands",
    "Copy output",
    "Copy patch",
  ]);
});

test("the legend draws each mark as the gutter does", async ({ app, page }) => {
  const looks = (all) =>
    all.map((mark) =>
      ["backgroundColor", "clipPath", "borderRadius"].map((name) => getComputedStyle(mark)[name]).join(),
    );
  const marks = page.locator(".cm-lint-marker");
  const drawn = await marks.evaluateAll(looks);
  await app.paste(GUESSES);
  drawn.push(...(await marks.evaluateAll(looks)));
  const legend = page.getByRole("list", { name: "Marks in the gutter" });
  await expect(legend.getByRole("listitem")).toHaveText(["error", "warning", "note", "fixed"]);
  expect(new Set(await legend.locator(".mark").evaluateAll(looks))).toEqual(new Set(drawn));
});

test("a rule that a finding has allowed does not tick Allow guesses, and outlasts that box", async ({ app, page }) => {
  await app.paste(GUESSES);
  await app.press("Allow wrong-modifier to repair this");
  await expect(page.getByLabel("Allow guesses")).not.toBeChecked();
  for (const flags of ["--allow wrong-modifier --allow all", "--allow wrong-modifier"]) {
    await app.tick("Allow guesses");
    await expect(page.locator(".command")).toHaveText(`ptxfix input.ptx ${flags}`);
    await expect(app.diff).toContainText("div.rn.f32");
  }
  await app.inOptions(() => app.press("Stop allowing wrong-modifier"));
  await expect(app.verdict).toHaveText("1 error remains");
});

test("the rules come in topics, with a search, a reset and a way out", async ({ app, page }) => {
  const dialog = page.getByRole("dialog", { name: "Rules" });
  await app.button("Options").click();
  await app.button("Rules…").click();
  await expect(dialog.getByRole("checkbox")).toHaveCount(0);
  await dialog.locator("summary", { hasText: /^Math/ }).click();
  await dialog.getByRole("checkbox", { name: "libdevice-math" }).uncheck();
  await expect(dialog.locator("summary", { hasText: /^Math/ })).toContainText("1 off");
  await expect(dialog.getByRole("checkbox", { name: "libdevice-math" })).toBeVisible();
  await page.getByLabel("Search the rules").fill("Semicolon");
  await expect(dialog.getByRole("checkbox")).toHaveCount(2);
  await app.press("Turn all on");
  await expect(app.diff).toContainText("__nv_expf");
  await app.press("Close Rules");
  await expect(dialog).toBeHidden();
});

test("the editor finds text that is out of view, and replaces it", async ({ app, page }) => {
  await app.paste(`${HEADER}${"// filler\n".repeat(2000)}.global .u32 far.away;\n`);
  await app.input.press("ControlOrMeta+Home");
  await app.input.press("ControlOrMeta+f");
  await page.keyboard.type("far.away");
  await page.keyboard.press("Enter");
  await expect(page.locator(".cm-searchMatch-selected").first()).toBeInViewport();
  await page.getByRole("textbox", { name: "Replace" }).pressSequentially("near.by");
  await app.press("replace all");
  await expect(app.renames).toContainText("near_$_by");
  await page.keyboard.press("Escape");
  await expect(page.locator(".cm-search")).toHaveCount(0);
  await app.button("Find").click();
  await expect(page.getByRole("textbox", { name: "Find" })).toBeFocused();
});

test("a stale result is dimmed while a large file runs", async ({ app, page }) => {
  await app.loadWholeEngine();
  const parts = [app.diff.locator(".scroller"), app.renames.locator(".body"), app.diagnostics.locator(".body")];
  await page.workers()[0].evaluate(() => {
    globalThis.postMessage = () => {};
  });
  await app.pick("slow.ptx", HEADER + "// filler\n".repeat(120_000));
  await expect(page.getByRole("progressbar")).toHaveText("Repairing…");
  for (const part of parts) await expect(part).toHaveCSS("opacity", "0.4");
  await app.paste("@newer.text = global i32 0");
  for (const part of parts) await expect(part).toHaveCSS("opacity", "1");
});

test("on a phone, each control is high enough for a finger", async ({ app, page }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  await app.paste(GUESSES);
  await app.commands();
  // A finding's message and a table's name are text, and the whole row around them takes the tap.
  const controls = page.locator("button:not(.place, .fold), .button, select, textarea, input[type=search]").visible();
  const low = () =>
    controls.evaluateAll((all) => all.filter((one) => one.offsetHeight < 44).map((one) => one.outerHTML));
  expect(await low()).toEqual([]);
  await app.inOptions(async () => expect(await low()).toEqual([]));
});
