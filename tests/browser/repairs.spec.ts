import { expect, HEADER, readCase, TRIPLE, test } from "./support.ts";

test("it opens on a working example, with the main panels in view", async ({ app }) => {
  await expect(app.renames).toContainText("decay_$_rate");
  await expect(app.renames).toContainText("%r_t");
  await expect(app.substitutions).toContainText("__nv_expf");
  for (const panel of [app.diff, app.renames, app.substitutions]) await expect(panel).toBeInViewport({ ratio: 1 });
});

test("a pasted name is repaired", async ({ app }) => {
  await app.paste(
    `${TRIPLE}@.str = private constant i8 1\n@_$_str = private constant i8 2\n@_ZN1a1bEi.1 = global i8 3\n`,
  );
  await expect(app.diff.locator("del").first()).toHaveText("@.str");
  await expect(app.diff.locator("ins").first()).toHaveText("@_$_str1");
  const rows = app.renames.locator("tbody tr");
  await expect(rows.first().getByRole("cell")).toHaveText([".str", "_$_str1", "variable", "0", "contains ."]);
  await expect(rows.last()).toContainText("a::b(int)");
  await expect(rows.last()).toContainText("exported");
  await expect(app.substitutions).toContainText("No math call is replaced");
});

test("a pasted register is repaired", async ({ app }) => {
  await app.paste("{\n.reg.b32 act;\nvote.ballot.b32 act,1;\n}\n");
  await expect(app.diff.locator("ins")).toHaveText(["%r_act", "%r_act"]);
  await expect(app.renames.getByRole("cell")).toContainText(["act", "%r_act", "register", "1"]);
  await expect(app.substitutions.getByRole("row")).toHaveCount(0);
});

test("pasted math is repaired", async ({ app }) => {
  await app.paste(readCase("math/exp-merge.ll"));
  await expect(app.diff.locator("ins").first()).toHaveText("@__nv_expf");
  await expect(app.substitutions.getByRole("row", { name: "llvm.exp.f32" })).toContainText("float (float)");
  await expect(app.renames.getByRole("row")).toHaveCount(0);
  await app.commands();
  await app.button("Copy commands").click();
  await expect(app.toast).toContainText("Copied");
  expect(await app.clipboard()).toMatch(/\bllvm-link .*\nopt .*\nllc .*\nptxas /);
});

test("each example loads a repair", async ({ app }) => {
  const results = { "Symbol names": "hit_$_count", Registers: "%r_act", "libdevice math": "__nv_atan2f" };
  for (const [label, result] of Object.entries(results)) {
    await app.choose("Examples", label);
    await expect(app.diff).toContainText(result);
  }
});

test("results follow typing", async ({ app }) => {
  await app.paste(HEADER);
  await expect(app.diff).toContainText("No edits");
  await app.type(".global .u32 a.b;");
  await expect(app.renames).toContainText("a_$_b");
});

test("options and rule switches change the result and the command line", async ({ app, page }) => {
  await page.getByLabel("LLVM", { exact: true }).selectOption("19");
  await app.settled();
  await app.tick("Minimal");
  await expect(app.renames).not.toContainText("%r_t");
  await app.switchOff("libdevice-math");
  await expect(app.diff).not.toContainText("__nv_expf");
  await expect(page.locator(".command")).toHaveText("ptxfix input.ll --llvm 19 --minimal --skip libdevice-math");
});

test("input that is not IR or PTX gets advice", async ({ app }) => {
  const advice = { "": "empty", "hello there": "does not look like", "__global__ void k() {}": "CUDA or C source" };
  for (const [text, message] of Object.entries(advice)) {
    await app.paste(text);
    await expect(app.diff).toContainText(message);
  }
  await app.paste("@a.b = global i32 0");
  await app.pick("k.bc", Buffer.from("4243c0de3514000005000000", "hex"));
  await app.settled();
  await expect(app.toast).toContainText("llvm-dis");
  await expect(app.input).toHaveText("@a.b = global i32 0");
  expect(String(await app.download())).toBe("@a_$_b = global i32 0");
});

test("a name like an HTML tag stays text", async ({ app, page }) => {
  const name = "<img src=x onerror=alert(1)>";
  await app.paste(`${TRIPLE}@"${name}" = global i32 0\n`);
  for (const panel of [app.diff, app.renames, app.diagnostics]) await expect(panel).toContainText(name);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
});

test("marks fall on the token after non-ASCII text", async ({ app }) => {
  await app.paste(`${TRIPLE}@x = global [7 x i8] c"é😀\\00" @a.b = global i32 0\n`);
  await expect(app.diff.locator("del")).toHaveText("@a.b");
  expect((await app.input.locator(".cm-lintRange").allTextContents()).join("")).toBe("@a.b");
});

test("a first paste replaces the example, and Clear empties the editor", async ({ app, page }) => {
  await page.evaluate((text) => navigator.clipboard.writeText(text), HEADER);
  await app.input.press("ControlOrMeta+End");
  await page.keyboard.press("ControlOrMeta+v");
  await page.keyboard.press("ControlOrMeta+z");
  await page.keyboard.press("ControlOrMeta+v");
  expect(String(await app.download())).toBe(HEADER);
  await app.input.press("ControlOrMeta+v");
  await app.settled();
  await expect(app.input.locator(".cm-line")).toHaveCount(7);
  await app.press("Clear");
  await expect(app.diff).toContainText("empty");
  await expect(app.input).toBeFocused();
});

test("a dropped UTF-16 file opens", async ({ app, page }) => {
  const bytes = [...Buffer.from("\ufeff@a.b = global i32 0\n", "utf16le")];
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "wide.ll"));
    return transfer;
  }, bytes);
  await app.input.dispatchEvent("drop", { dataTransfer });
  await app.settled();
  await expect(app.input).toHaveText("@a.b = global i32 0");
  await expect(app.renames).toContainText("a_$_b");
});
