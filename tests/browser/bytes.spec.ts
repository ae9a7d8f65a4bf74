// An edit changes no byte but its own.

import { expect, Playground, ptxfix, TRIPLE, test } from "./support.ts";

const latin1 = (text) => Buffer.from(text, "latin1");
// A valid letter, a cut sequence, a real U+FFFD and a lone carriage return, between line ends of both kinds.
const ODD = `${TRIPLE}; \xc3\xa9 \xe2\x82 \xef\xbf\xbd\r\n@a.b = global [7 x i8] c"caf\xe9\xff\r\\00"\r\n; end\n`;

test("odd bytes and mixed line ends survive an edit, a reload and a link", async ({ app, page, browser }) => {
  await app.open("k.ll", latin1(ODD));
  expect(await app.download()).toEqual(ptxfix(latin1(ODD)));
  await app.input.press("ControlOrMeta+Home");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("End");
  await app.type(" x");
  await page.keyboard.press("ArrowRight");
  await app.type(" ");
  const edited = ptxfix(latin1(ODD.replace("\r\n@", " x\r\n @")));
  expect(await app.download()).toEqual(edited);
  await app.reload();
  expect(await app.download()).toEqual(edited);
  const other = new Playground(await browser.newPage());
  await other.visit(await app.share());
  expect(await other.download()).toEqual(edited);
  await other.page.close();
});

test("Undo brings odd bytes back", async ({ app, page }) => {
  await app.open("k.ll", latin1(ODD));
  await app.paste("@other = global i8 0\r\n");
  await page.keyboard.press("ControlOrMeta+z");
  expect(await app.download()).toEqual(ptxfix(latin1(ODD)));
});

test("a new line ends as the first one does, and a paste keeps its own", async ({ app }) => {
  await app.paste("; one\r\n; two\n@a = global i8 0");
  await app.type("\n; four");
  expect(String(await app.download())).toBe("; one\r\n; two\n@a = global i8 0\r\n; four");
});

test("a byte that a clipboard cannot hold is copied as an escape, and never in a patch", async ({ app, page }) => {
  await app.open("k.ll", latin1('@a.b = global [4 x i8] c"caf\xe9"'));
  await app.button("Copy output").click();
  await expect(app.toast).toContainText("Copied");
  expect(await app.clipboard()).toBe('@a_$_b = global [4 x i8] c"caf\\E9"');
  await app.input.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+c");
  expect(await app.clipboard()).toBe('@a.b = global [4 x i8] c"caf\\E9"');
  await app.button("Export…").click();
  await app.button("Copy patch").click();
  await expect(app.toast).toContainText("Download it");
});

test("the keys delete whole characters and line breaks, keep the indent, and can be undone", async ({ app, page }) => {
  const text = `${TRIPLE}  ; e\u0301\u{1F600}\n; end\n`;
  const pressing = async (...keys: string[]): Promise<string> => {
    for (const key of keys) await app.input.press(key);
    await app.settled();
    return String(await app.download()).slice(TRIPLE.length);
  };
  await app.open("k.ll", Buffer.from(text));
  expect(await pressing("ControlOrMeta+Home", "Backspace", "ArrowDown", "End", "Backspace")).toBe(
    "  ; e\u0301\n; end\n",
  );
  expect(await pressing("ArrowLeft", "Delete", "Delete")).toBe("  ; ; end\n");
  expect(await pressing("Enter")).toBe("  ; \n  ; end\n");
  expect(await pressing("Shift+End", "Delete", "ControlOrMeta+End", "Delete", "Backspace")).toBe("  ; \n  ");
  await page.keyboard.type("x");
  expect(await pressing(...Array(8).fill("ControlOrMeta+z"))).toBe(text.slice(TRIPLE.length));
});
