import { readFileSync } from "node:fs";
import { addVisits, kept } from "./storage.ts";
import { expect, TRIPLE, test } from "./support.ts";

const [MINE, OTHER] = ["@my.draft = global i32 0", "@other.tab = global i32 0"];
const stored = (name) => readFileSync(`crates/ptxfix-view/tests/stored/${name}`, "utf8").trim();

test("each tab keeps its own text, and a stale one overwrites nothing", async ({ app }) => {
  await app.paste(MINE);
  const [second, stale] = [await app.newTab(), await app.newTab()];
  await expect(second.input).toHaveText(MINE);
  await second.paste(OTHER);
  await app.input.press("End");
  await app.type("1");
  await stale.choose("LLVM", "16");
  for (const [tab, text, llvm] of [
    [app, `${MINE}1`, "any"],
    [second, OTHER, "any"],
    [stale, MINE, "16"],
  ]) {
    await tab.reload();
    await expect(tab.input).toHaveText(text);
    await expect(tab.page.getByLabel("LLVM", { exact: true })).toHaveValue(llvm);
  }
});

test("a duplicate of a tab starts on its text, and goes its own way", async ({ app }) => {
  await app.paste(MINE);
  await (await app.newTab()).paste(OTHER);
  const duplicate = await app.duplicate();
  await duplicate.settled();
  await expect(duplicate.input).toHaveText(MINE);
  await duplicate.input.press("End");
  await duplicate.type("1");
  await app.reload();
  await expect(app.input).toHaveText(MINE);
});

for (const order of ["together", "one after the other"]) {
  test(`a tab that is duplicated on another page shares no entry, going back ${order}`, async ({ app, page, site }) => {
    await app.paste(MINE);
    await page.getByRole("link", { name: "Reference" }).click();
    await page.waitForURL("**/rules.html");
    const duplicate = await app.duplicate();
    const returns = [() => page.goBack(), () => duplicate.visit(site.url)];
    if (order === "together") for (const goBack of returns) await goBack();
    for (const [index, tab] of [app, duplicate].entries()) {
      if (order !== "together") await returns[index]();
      await tab.input.press("ControlOrMeta+End");
      await tab.type(String(index));
    }
    for (const [index, tab] of [app, duplicate].entries()) {
      await tab.reload();
      await expect(tab.input).toHaveText(`${MINE}${index}`);
    }
    await expect(await app.history()).toHaveText([/another tab/, /in the editor/, /this tab/]);
  });
}

test("a reload goes on in the same entry", async ({ app, page }) => {
  await app.paste(MINE);
  await app.reload();
  await app.input.press("End");
  await app.type("1");
  expect(await kept(page)).toEqual(["@my.draft"]);
});

test("a link, once edited, takes nothing away", async ({ app, site }) => {
  await app.paste(MINE);
  await app.visit(`${site.url}#code=@theirs = global i8 0`);
  await app.press("Copy output");
  await app.input.press("End");
  await app.type("1");
  await app.reload();
  await expect(app.input).toHaveText("@theirs = global i8 01");
  await app.reopen("@my.draft");
  await expect(app.input).toHaveText(MINE);
  await app.reload();
  await expect(app.input).toHaveText(MINE);
});

test("a link keeps its text through a new option and a reload", async ({ app, page, site }) => {
  await app.paste(MINE);
  await app.visit(`${site.url}#code=@theirs = global i8 0`);
  await app.choose("CUDA", "12.9");
  await app.reload();
  await expect(app.input).toContainText("@theirs");
  await expect(page.getByLabel("CUDA", { exact: true })).toHaveValue("12.9");
  await app.visit(site.url);
  await expect(app.input).toHaveText(MINE);
});

test("Back leaves a link", async ({ app, page, site }) => {
  await app.paste(MINE);
  await app.visit(`${site.url}#code=@theirs = global i8 0`);
  await expect(app.input).toContainText("@theirs");
  await page.goBack();
  await expect(app.input).toHaveText(MINE);
});

test("a tab that was only looked at comes back to the same text", async ({ app }) => {
  await app.paste(MINE);
  const second = await app.newTab();
  await app.paste(OTHER);
  await second.reload();
  await expect(second.input).toHaveText(MINE);
});

test("the last keys typed into a large text are not lost", async ({ app, page }) => {
  await app.open("large.ll", `${MINE}\n${`; ${"x".repeat(97)}\n`.repeat(20_000)}`);
  // The pause in the typing never comes.
  const restoreTimers = await app.withholdPause();
  await app.input.press("ControlOrMeta+Home");
  await page.keyboard.type("; last\n");
  expect(await page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })))).toBe(false);
  await restoreTimers();
  await app.press("Clear");
  await app.reopen("large.ll");
  await expect(app.input.locator(".cm-line").first()).toHaveText("; last");
});

test("whatever replaces a text leaves it in the history", async ({ app }) => {
  const ways = [
    () => app.choose("Examples", "Registers"),
    () => app.open("k.ll", OTHER),
    () => app.paste(OTHER),
    () => app.press("Clear"),
    () => app.input.fill(OTHER),
  ];
  for (const [index, replace] of ways.entries()) {
    await app.paste(`@text${index} = global i32 0`);
    await replace();
    await app.reopen(`@text${index}`);
    await expect(app.input).toHaveText(`@text${index} = global i32 0`);
  }
});

for (const [edit, replace] of Object.entries({
  "a paste": ({ keyboard }) => keyboard.press("ControlOrMeta+v"),
  "a key": ({ keyboard }) => keyboard.press("x"),
  "a like text from an input method": ({ keyboard }) => keyboard.insertText(MINE.replace("my", "no")),
  Delete: ({ keyboard }) => keyboard.press("Delete"),
  "a cut": ({ keyboard }) => keyboard.press("ControlOrMeta+x"),
})) {
  test(`${edit} over most of a text leaves that text in the history`, async ({ app, page }) => {
    await page.evaluate((text) => navigator.clipboard.writeText(text), OTHER);
    // A file's name stays for as long as some of its text does.
    for (const [name, rest, isNamed] of [
      ["newline.ll", "\n", false],
      ["comment.ll", "\n; rest", true],
    ]) {
      await app.open(name, MINE + rest);
      await app.input.press("ControlOrMeta+Home");
      await app.input.press("Shift+End");
      await replace(page);
      await expect(app.input).not.toContainText("@my.draft");
      await app.settled();
      expect((await page.locator(".name").textContent()).includes(name)).toBe(isNamed);
      await (await app.history()).filter({ hasText: name }).last().click();
      await app.settled();
      expect(String(await app.download())).toBe(MINE.replace("my.", "my_$_") + rest);
    }
  });
}

test("edits of less than half of a text stay in its entry", async ({ app, page }) => {
  await app.paste(`${MINE}\n${OTHER}\n; rest`);
  await page.keyboard.press("Shift+ArrowUp");
  await app.type("; typed");
  expect(await kept(page)).toEqual(["@my.draft"]);
});

test("Undo never leads out of the text that was loaded", async ({ app }) => {
  await app.paste(MINE);
  await app.reload();
  await app.input.press("ControlOrMeta+z");
  await app.reload();
  await expect(app.input).toHaveText(MINE);
  await app.open("k.ll", OTHER);
  await app.input.press("ControlOrMeta+z");
  await expect(app.input).toHaveText(OTHER);
  await expect(app.button("Undo")).toHaveCount(0);
});

test("a cleared editor stays clear", async ({ app }) => {
  await app.paste(MINE);
  await app.press("Clear");
  await app.reload();
  await expect(app.diff).toContainText("empty");
  await expect((await app.newTab()).input).toHaveText(MINE);
});

test("a text of 20 MB survives a reload", async ({ app }) => {
  const text = `${MINE}\n${`; ${"x".repeat(97)}\n`.repeat(200_000)}`;
  await app.open("large.ll", text);
  await app.reload();
  expect(String(await app.download()) === text.replace("my.", "my_$_")).toBe(true);
});

for (const [state, script] of Object.entries({
  full: "IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') }",
  silent: `IDBFactory.prototype.open = () =>
    Object.setPrototypeOf(new EventTarget(), IDBOpenDBRequest.prototype)`,
  blocked: `for (const name of ["localStorage", "sessionStorage", "indexedDB"])
    Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError") } })`,
})) {
  test(`with ${state} storage the page works, and says that nothing is saved`, async ({ app, page }) => {
    await page.addInitScript(script);
    await app.reload();
    await expect(page.getByRole("alert")).toHaveCount(0);
    await app.paste(MINE);
    await expect(app.renames).toContainText("my_$_draft");
    await expect(page.getByRole("alert")).toContainText("Not saved");
  });
}

test("entries can be removed one by one, or all", async ({ app }) => {
  for (const text of [MINE, OTHER, `${TRIPLE}@third = global i8 0`]) await app.paste(text);
  const second = await app.newTab();
  const entries = await app.history();
  await expect(entries).toHaveText([/@third.*in the editor/, /@other.*this tab/, /@my/]);
  await app.button(`Remove ${OTHER}`).click();
  await expect(entries).toHaveText([/@third/, /@my/]);
  await app.button("Clear history").click();
  await app.button("Remove them all").click();
  await expect(app.page.getByRole("dialog", { name: "History" })).toContainText("Nothing is kept");
  for (const { page } of [app, second]) await expect(page.getByRole("alert")).toContainText("Not saved");
  await app.reload();
  await expect(app.input).toContainText("@decay");
});

for (const width of [1366, 375]) {
  test(`at ${width} px, pressing Clear history twice removes nothing`, async ({ app, page }) => {
    await page.setViewportSize({ width, height: 768 });
    await app.paste(MINE);
    const entries = await app.history();
    const box = await app.button("Clear history").boundingBox();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    await page.mouse.dblclick(x, y);
    await expect(app.button("Remove them all")).toBeVisible();
    // A slow second click, or a second Enter, withdraws the question.
    await page.mouse.click(x, y);
    await app.button("Clear history").press("Enter");
    await expect(app.button("Remove them all")).toBeVisible();
    await page.keyboard.press("Enter");
    await expect(app.button("Clear history")).toBeFocused();
    await expect(entries).toHaveCount(1);
    expect(await kept(page)).toEqual(["@my.draft"]);
  });
}

test("a double click removes one entry, and not the one that takes its place", async ({ app, page }) => {
  // With this many the list scrolls, so the dialog keeps its size and the next row moves under the pointer.
  await addVisits(
    page,
    Array.from({ length: 20 }, (_, index) => ({ text: `@v${index}` })),
  );
  const entries = await app.history();
  await app.button("Remove @v19").click();
  await expect(entries).toHaveCount(19);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await app.button("Remove @v10").click();
  await expect(entries.nth(8)).toContainText("@v9");
  expect(await kept(page)).toHaveLength(18);
});

test("many texts in one tab push out its oldest, and no other tab's last", async ({ app }) => {
  await app.paste(MINE);
  const busy = await app.newTab();
  for (let index = 0; index < 52; index++) await busy.paste(`@text${index} = global i8 0`);
  const entries = await busy.history();
  await expect(entries).toHaveCount(50);
  await expect(entries.last()).toContainText("@my.draft");
});

test("draft 1 moves into the history, whole", async ({ app, page }) => {
  await page.evaluate((draft) => localStorage.setItem("ptxfix.draft", draft), stored("draft-1.json"));
  await app.reload();
  await app.reload();
  expect(await page.evaluate(() => localStorage.getItem("ptxfix.draft"))).toBe(null);
  expect(String(await app.download())).toBe("; café\r\n@stored_$_sample = global i32 0\r\n");
  await expect(page.locator(".command")).toContainText("k.ll --language ir --llvm 16 --cuda 12.9 --minimal");
  await expect(await app.history()).toHaveCount(1);
});

test("draft 1 opens and stays where the history cannot take it", async ({ app, page }) => {
  await page.evaluate((draft) => localStorage.setItem("ptxfix.draft", draft), stored("draft-1.json"));
  await page.addInitScript("IDBFactory.prototype.open = () => { throw new DOMException('', 'SecurityError') }");
  await app.reload();
  await app.reload();
  await expect(app.input).toContainText("@stored.sample");
});

test("history 1 opens whole", async ({ app, page }) => {
  await page.evaluate(
    async ({ entry, text }) => {
      const request = indexedDB.open("ptxfix");
      await new Promise((resolve) => request.addEventListener("success", resolve));
      const stores = request.result.transaction(["entries", "texts"], "readwrite");
      stores.objectStore("entries").put(entry);
      stores.objectStore("texts").put(new Uint8Array(text), entry.id);
      await new Promise((resolve) => stores.addEventListener("complete", resolve));
    },
    JSON.parse(stored("history-1.json")),
  );
  await app.reopen("src/k.ll");
  expect(await app.download()).toEqual(Buffer.from("; \xe9\r\n@a_$_b = global i8 0\n", "latin1"));
  await expect(page.locator(".command")).toHaveText("ptxfix src/k.ll --llvm 19 --arch sm_86 --allow all");
});

test("entries show their functions and options, and opening one adds none", async ({ app }) => {
  const module = (name: string): string => `source_filename = "k.cu"\ndefine void @${name}() {\n  ret void\n}\n`;
  await app.paste(module("blur"));
  await app.paste(module("sharpen"));
  await app.choose("LLVM", "19");
  const other = await app.newTab();
  await other.reopen("blur");
  await other.reload();
  await expect(other.input).toContainText("@blur");
  await expect(await other.history()).toHaveText([/^sharpen · .*k\.cu.* · --llvm 19 · /, /^blur · .*in the editor$/]);
});
