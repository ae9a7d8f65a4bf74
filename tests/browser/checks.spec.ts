import { expect, HEADER, Playground, test } from "./support.ts";

const MODULE = `${HEADER}.visible .entry k()
{
.reg .f32 %total;
.reg .b32 %v;
div.f32 %total, %total, 3.0;
redux.sync.add.u32 %v, %v, -1;
}
`;

/** Moves the pointer over the first character of the last occurrence of a text in the editor. */
async function point(app, text) {
  const { x, y } = await app.input.evaluate((editor, text) => {
    const line = [...editor.querySelectorAll(".cm-line")].findLast((line) => line.textContent.includes(text));
    const nodes = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    let offset = line.textContent.indexOf(text);
    while (nodes.nextNode().length <= offset) offset -= nodes.currentNode.length;
    const range = new Range();
    range.setStart(nodes.currentNode, offset);
    range.setEnd(nodes.currentNode, offset + 1);
    const box = range.getBoundingClientRect();
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  }, text);
  await app.page.mouse.move(x, y);
}

test("hovering shows an instruction's forms and a name's declaration", async ({ app, page }) => {
  await app.paste(MODULE);
  await point(app, "redux");
  await expect(page.getByRole("tooltip")).toContainText("as written: PTX 7.0, sm_80");
  await page.mouse.move(0, 0);
  await expect(page.getByRole("tooltip")).toBeHidden();
  await point(app, "total");
  await expect(page.getByRole("tooltip")).toHaveText(".reg .f32 %total;declared on line 6");
});

test("the GPU and the guesses are options, which a link carries", async ({ app, page, browser }) => {
  await app.paste(MODULE);
  await expect(app.diagnostics).toContainText("needs sm_80");
  await page.getByLabel("GPU", { exact: true }).selectOption("sm_86");
  await app.settled();
  await app.tick("Allow guesses");
  await expect(page.locator(".command")).toHaveText("ptxfix input.ptx --arch sm_86 --allow all");
  const other = new Playground(await browser.newPage());
  await other.visit(await app.share());
  await expect(other.diff).toContainText(".target sm_80");
  await expect(other.diff).toContainText("div.rn.f32");
  await other.page.close();
});

test("the hover of an instruction with many forms starts with its error, and leaves the editor in view", async ({
  app,
  page,
}) => {
  await app.paste(MODULE.replace("div.f32 %total, %total, 3.0", "cvt.u32.f32 %v, %total"));
  await point(app, "cvt");
  const hover = page.locator(".cm-tooltip-hover");
  await expect(hover.getByRole("tooltip")).toBeVisible();
  await expect(hover.locator("> *").first().locator(".cm-diagnostic-error")).toContainText("rounding");
  expect((await hover.boundingBox()).height).toBeLessThan(200);
});
