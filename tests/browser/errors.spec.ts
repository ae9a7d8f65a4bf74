// An error without its code, and a log that is held against the code.

import { readFileSync } from "node:fs";
import { expect, HEADER, Playground, test } from "./support.ts";

const alone = (name) => readFileSync(`tests/faults/errors/${name}.txt`, "utf8");
const pair = (name) => ["", ".err"].map((end) => readFileSync(`tests/faults/blame/${name}${end}`, "utf8"));

test("an error in the editor gets its answer, which loads only then", async ({ page, site }) => {
  const asked = [];
  site.rewrite = (name, bytes) => {
    asked.push(name);
    // The offline copy fetches every file.
    return name === "offline.js" ? new Promise(() => {}) : bytes;
  };
  const app = new Playground(page);
  await page.goto(site.url);
  await app.settled();
  expect(asked.join()).not.toContain("explain.wasm");
  for (const [name, words] of [
    ["triton-spark", "TRITON_PTXAS_PATH"],
    ["dbg", "Build without debug info"],
  ]) {
    await app.paste(alone(name));
    await expect(app.verdict).toHaveText("An error, without its code");
    await expect(app.diff).toContainText(words);
  }
  await app.paste("ptxas error   : The <b>moon</b> is full");
  await expect(app.diff).toContainText("unknown to ptxfix.ptxas error: The <b>moon</b> is full");
  await app.paste("hello");
  await expect(app.diff).toContainText("does not look like LLVM IR or PTX");
});

test("an error in the box gets its answer, and the example is not blamed for it", async ({ app }) => {
  await expect(await app.explain("no libcall available for fexp")).toHaveCount(0);
  await expect(app.diagnostics).toContainText("a GPU has no libm");
  await expect(app.diagnostics).toContainText("nvcc: add --keep");
  await expect(app.verdict).toHaveText(/^Builds for sm_80 with LLVM/);
  await app.paste("define void @f() {\n  ret void\n}\n");
  await app.explain(alone("version"));
  await expect(app.diagnostics).toContainText(/No finding explains.*this driver reads up to 7\.1/s);
  await expect(app.diagnostics).not.toContainText("To go further");
});

test("each log is traced to its own finding, and the verdict follows it", async ({ app }) => {
  const pairs = [
    ["constant-data.ptx", [/shared memory/, /\.const/], "2 errors remain"],
    ["fexp-on-22.ll", [/explains it.*llvm\.exp\.f32/s], /^Builds for sm_80 with LLVM/],
    ["immarg.ll", [/explains it.*only a constant/s], "1 error remains"],
    ["no-mcpu.ll", [/ran without -mcpu/], /^Builds/],
    ["older-llc.ll", [/explains it.*captures/s], "Does not build with LLVM 19, which your log shows"],
    ["phi.ll", [/explains it.*no value for a branch/s], "1 error remains"],
    ["release-store.ll", [/ran without -mcpu.*a store with release/s], /^Builds/],
    ["two-exps.ll", [/explains it:\s*fixedllvm\.exp\.f64/], /^Builds for sm_80 with LLVM/],
    ["two-sines.ll", [/explains it:\s*fixedllvm\.sin\.f64/], /^Builds for sm_80 with LLVM/],
  ];
  for (const [name, causes, verdict] of pairs) {
    const [module, printed] = pair(name);
    await app.paste(module);
    await expect(await app.explain(printed)).toHaveText(causes);
    await expect(app.verdict).toHaveText(verdict);
  }
  const [module, printed] = pair("older-llc.ll");
  await app.paste(module);
  await app.explain(printed);
  await app.press("Use LLVM 19");
  await expect(app.verdict).toHaveText(/^Builds for sm_80 with LLVM/);
});

test("an error that the user has fixed by hand casts no doubt", async ({ app, page }) => {
  await app.paste(`${HEADER}.visible .entry k()\n{\n.reg .b32 %v;\n.reg .b64 %vv;\nadd.u32 %v, %v, %vv;\n}`);
  const explanation = await app.explain("ptxas k.ptx, line 8; error   : Arguments mismatch for instruction 'add'");
  await expect(explanation).toContainText("This finding explains it");
  await app.input.press("ControlOrMeta+End");
  for (const key of ["ArrowLeft", "ArrowLeft", "ArrowLeft", "Backspace"]) await page.keyboard.press(key);
  await expect(app.verdict).toHaveText(/^Builds for [^,]*$/);
  await expect(explanation).toContainText("no longer in the text");
});

test("a finding shows its source and its lasting fix, and preventive edits take one line", async ({ app }) => {
  const body = ".reg .b32 one;\n.reg .b32 two;\n.loc 1 4 3\nredux.sync.add.u32 one, two, -1;";
  await app.paste(`${HEADER}.visible .entry _Z1kv()\n{\n${body}\n}\n.file 1 "<b>k</b>.cu"\n`);
  await expect(app.diagnostics.getByRole("group")).toHaveText([
    /Source: <b>k<\/b>\.cu:4:3, in k\(\).*Lasting fix: build for sm_80/,
    /^bare-register2preventive/,
  ]);
  await expect(app.result).toContainText("2 preventive edits");
  await app.press("Show bare-register");
  await expect(app.diagnostics.getByRole("group", { name: "bare-register" }).getByRole("listitem")).toHaveCount(2);
});
