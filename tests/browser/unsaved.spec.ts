// A text that the history could not take is never replaced without a question.

import { bulky, kept, refuseWrites } from "./storage.ts";
import { expect, type Playground, test } from "./support.ts";

const [SAVED, MINE, OTHER] = ["@saved = global i32 0", "@mine = global i32 0", "@other = global i32 0"];

async function overAll(app: Playground, key: string): Promise<void> {
  await app.input.press("ControlOrMeta+a");
  await app.input.press(key);
}

async function dropFile(app: Playground): Promise<void> {
  const dataTransfer = await app.page.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], "k.ll"));
    return data;
  }, OTHER);
  await app.input.dispatchEvent("drop", { dataTransfer });
}

const WAYS: Record<string, (app: Playground) => Promise<unknown>> = {
  Clear: (app) => app.press("Clear"),
  "Open file": (app) => app.pick("k.ll", OTHER),
  "a dropped file": dropFile,
  "a link": (app) => app.page.evaluate((text) => location.assign(`#code=${text}`), OTHER),
  "an example": (app) => app.choose("Examples", "Registers"),
  "an entry of the history": (app) => app.reopen("@saved"),
  "a paste": (app) => app.paste(OTHER),
  typing: (app) => overAll(app, "x"),
  "a cut": (app) => overAll(app, "ControlOrMeta+x"),
};

for (const [way, replace] of Object.entries(WAYS)) {
  test(`${way} asks before it replaces an unsaved text`, async ({ app, page }) => {
    await app.paste(SAVED);
    await refuseWrites(page);
    await app.paste(MINE);
    await expect(page.getByRole("alert")).toContainText("Not saved");

    expect(await app.answer(false, () => replace(app))).toContain("not saved");
    await expect(app.input).toHaveText(MINE);
    await expect(page.getByRole("alert")).toContainText("Not saved");
    expect(page.url()).not.toContain("#");

    await app.answer(true, () => replace(app));
    await expect(app.input).not.toContainText("@mine");
  });
}

test("small edits of an unsaved text ask nothing", async ({ app, page }) => {
  await refuseWrites(page);
  await app.paste(MINE);
  await page.keyboard.press("Backspace");
  await app.type("12");
  await expect(app.input).toHaveText("@mine = global i32 12");
});

for (const way of ["Clear", "an example"]) {
  test(`a text whose save fails only after ${way} has replaced it can be put back`, async ({ app, page }) => {
    await app.open("large.ll", bulky("large", 2_000_000));
    await refuseWrites(page);
    // The pause in the typing never comes, so the page has yet to try the save.
    const restoreTimers = await app.withholdPause();
    await app.input.press("ControlOrMeta+Home");
    await page.keyboard.type("; last\n");
    await restoreTimers();
    expect(await app.answer(false, () => WAYS[way](app))).toContain("could not be saved");
    await expect(app.input.locator(".cm-line").first()).toHaveText("; last");
    await expect(page.locator(".name")).toContainText("large.ll");
    await expect(page.getByRole("alert")).toContainText("Not saved");
  });
}

for (const [fault, open] of Object.entries({
  throws: "throw new DOMException('', 'UnknownError')",
  "reports an error": "return real.call(this, name, 1)",
  "never answers": "return Object.setPrototypeOf(new EventTarget(), IDBOpenDBRequest.prototype)",
})) {
  test(`after an open of the database that ${fault}, the next change is saved`, async ({ app, page }) => {
    // Opening version 1 of this database is an error.
    await page.evaluate(() => new Promise((resolve) => (indexedDB.open("newer", 2).onsuccess = () => resolve(0))));
    await page.addInitScript(`{
      const [real, name] = [IDBFactory.prototype.open, "newer"];
      IDBFactory.prototype.open = function () { ${open} };
      globalThis.mend = () => void (IDBFactory.prototype.open = real);
    }`);
    await app.reload();
    await app.paste(MINE);
    await expect(page.getByRole("alert")).toContainText("Not saved");
    await page.evaluate("mend()");
    await app.type("1");
    await expect(page.getByRole("alert")).toHaveCount(0);
    expect(await kept(page)).toEqual(["@mine"]);
  });
}

test("a connection that has closed unannounced is opened again", async ({ app, page }) => {
  await page.evaluate(() => {
    const real = IDBDatabase.prototype.transaction;
    IDBDatabase.prototype.transaction = function (...values) {
      IDBDatabase.prototype.transaction = real;
      this.close();
      return real.apply(this, values);
    };
  });
  await app.paste(MINE);
  await app.type("1");
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(await kept(page)).toEqual(["@mine"]);
});
