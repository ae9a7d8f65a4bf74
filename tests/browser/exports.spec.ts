// The patch and the Markdown.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { expect, HEADER, test } from "./support.ts";

const MODULE = `${HEADER}.global .u32 a.b;\n`;

test("the patch of code that was pasted with its log applies to the file", async ({ app, page }, info) => {
  await app.paste(`$ ptxas k.ptx\nptxas k.ptx, line 4; fatal   : Parsing error near '.b': syntax error\n${MODULE}`);
  await app.press("Export…");
  await expect(page.getByRole("dialog", { name: "Export" })).toContainText("without what was pasted around it");
  await page.getByLabel("File name").fill("k.ptx");
  writeFileSync(info.outputPath("k.ptx"), MODULE);
  execFileSync("patch", ["-p1", "--fuzz=0"], { cwd: info.outputPath(), input: await app.download("Download patch") });
  expect(readFileSync(info.outputPath("k.ptx"), "utf8")).toBe(MODULE.replace("a.b", "a_$_b"));
});

test("UTF-16 and bitcode get no patch, and the dialog says why", async ({ app, page }) => {
  const files = [
    ["k.ptx", Buffer.from(`\uFEFF${MODULE}`, "utf16le"), "No patch applies to a file in UTF-16"],
    ["k.bc", readFileSync("tests/core/bitcode/sample.bc"), "No patch applies to bitcode"],
  ];
  for (const [name, contents, reason] of files) {
    await app.open(name, contents);
    await app.press("Export…");
    await expect(page.getByRole("dialog", { name: "Export" })).toContainText(reason);
    for (const button of ["Copy patch", "Download patch"]) await expect(app.button(button)).toBeDisabled();
    await app.press("Close Export");
  }
});

test("the Markdown has the verdict, the advice and the commands", async ({ app }) => {
  await app.press("Export…");
  const built = String(await app.download("Download Markdown"));
  expect(built).toContain("**Builds for sm_80 with LLVM 15 to 22**");
  expect(built).toContain("  - Lasting fix: give the variable a name with no dot\n");
  expect(built).toContain("With the output saved as `fixed.ll`:\n\n```sh\nllvm-link ");
  await app.press("Close Export");

  await app.paste(`${HEADER}.entry k() { .reg .b32 %r; mull.lo.u32 %r, 1, 2; }`);
  await app.explain("ptxas k.ptx, line 4; error   : Not a name of any known instruction: 'mull'");
  await app.press("Export…");
  const refused = String(await app.download("Download Markdown"));
  expect(refused).toContain("### Errors\n\n```text\nptxas k.ptx, line 4; error");
  expect(refused).toMatch(/\*\*1 error remains\*\*.*\n {2}- Advice: .*`mul\.lo\.u32`/s);
});
