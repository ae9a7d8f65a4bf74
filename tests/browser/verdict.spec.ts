// What the page claims, and the next step that it offers.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { expect, HEADER, readCase, TRIPLE, test } from "./support.ts";

const log = (name) => ["", ".err"].map((end) => readFileSync(`tests/faults/logs/${name}${end}`, "utf8"));
const kernel = (body) => `${HEADER}.visible .entry k()\n{\n.reg .f32 %f;\n.reg .b32 %v;\n${body}\n}\n`;

test("one verdict heads the result, with what it assumes and what is unchecked", async ({ app }) => {
  await expect(app.verdict).toHaveText("Builds for sm_80 with LLVM 15 to 22");
  const verdicts = [
    [kernel("ret;"), "Builds for sm_75 with CUDA 11.8 or later", ""],
    [kernel("foo;\nbar.baz;"), "2 errors remain", ""],
    ["mov.u32 %r1, 0;", "No error found, but it may not build", "the rest of the module"],
    [kernel("future.u32 %v;").replace("7.8", "9.9"), "No error found, but it may not build", "line 1"],
    [`${TRIPLE}@a = global i8 0\n${kernel("ret;")}`, /may not build|remain/, ""],
  ];
  for (const [text, verdict, unchecked] of verdicts) {
    await app.paste(text);
    await expect(app.verdict).toHaveText(verdict);
    await expect(app.result).toContainText(unchecked);
  }
});

test("PTX under the language IR does not look clean", async ({ app }) => {
  await app.inOptions(() => app.choose("Language", "IR"));
  await app.paste(kernel("ret;"));
  await expect(app.verdict).toHaveText("No result");
  await expect(app.diff).toContainText("This is PTX");
  await app.press("Detect the language");
  await expect(app.verdict).toHaveText(/^Builds for [^,]*$/);
});

test("a finding that an option would repair has a button", async ({ app, page }) => {
  await app.paste(kernel("div.f32 %f, %f, 3.0;\ndiv.f32 %f, %f, 5.0;\nredux.sync.add.u32 %v, %v, -1;"));
  await expect(app.verdict).toHaveText("3 errors remain");
  await app.press("Allow wrong-modifier to repair this");
  await app.press("Build for sm_80");
  await expect(app.verdict).toHaveText(/^Builds for [^,]*$/);
  await expect(page.locator(".command")).toHaveText("ptxfix input.ptx --arch sm_80 --allow wrong-modifier");
  await app.paste(readCase("math/clang22-openmp-math.ll"));
  await app.press("Turn on --relocatable");
  await expect(app.verdict).toContainText("Compiles to an object file for sm_");
  await expect(await app.commands()).toContainText(/ptxas .*-c .*fixed\.o/);
});

test("the findings of one rule stand together", async ({ app }) => {
  const lines = Array.from({ length: 30 }, (_, index) => `.global .u32 v.${index}${index % 10 ? ";" : ""}\n`);
  await app.paste(`${HEADER}${lines.join("")}`);
  const names = app.diagnostics.getByRole("group", { name: "illegal-name" });
  await expect(app.diagnostics.getByRole("group", { name: "missing-semicolon" }).getByRole("listitem")).toHaveCount(3);
  await expect(names.getByRole("listitem")).toHaveCount(5);
  await app.press("Show more (25 left)");
  await expect(names.getByRole("listitem")).toHaveCount(30);
});

test("an error is traced to its finding, from the box or from the paste", async ({ app, page }) => {
  const module = `${HEADER}.global .u32 first.one;\n.global .u32 second.two;\n`;
  const error = "ptxas k.ptx, line 5; fatal   : Parsing error near '.two': syntax error";
  await app.paste(module);
  const explanation = await app.explain(error);
  await expect(explanation).toContainText(/This finding explains it.*second\.two/);
  await expect(page.locator(".cm-activeLine")).toContainText("second.two");
  await app.explain("");
  await app.paste(`${error}\n${module}`);
  await expect(explanation).toContainText("second.two");
});

test("an error that no finding explains is not called fixed, and puts the verdict in doubt", async ({ app }) => {
  const [module, printed] = log("cannot-select.ll");
  await app.paste(module);
  const explanation = await app.explain(printed);
  await expect(explanation).toContainText("No finding explains");
  await expect(explanation).not.toContainText("fixed");
  await expect(app.verdict).toContainText("may not build");
});

test("an error that shows the toolchain offers its option", async ({ app }) => {
  const [module, printed] = log("too-new.ptx");
  await app.paste(module);
  const explanation = await app.explain(printed);
  await app.press("Use CUDA 12.9");
  await expect(explanation).toContainText(/This finding explains it:\s*fixed/);
  await expect(app.diff).toContainText(".version 8.8");
  await expect(app.button("Use CUDA 12.9")).toHaveCount(0);
});

test("a log with a prompt, a quoted line and a caret stays out of the output", async ({ app }) => {
  const [module, printed] = log("undefined-value.ll");
  await app.paste(module);
  const clean = await app.download();
  await app.paste(`$ llc-19 k.ll\n${printed}$ cat k.ll\n${module}$ \n`);
  expect(await app.download()).toEqual(clean);
  await expect(app.button("Use LLVM 19")).toBeVisible();
});

test("an old error does not explain new code, unless the user says so", async ({ app }) => {
  const explanation = await app.explain("Parsing error near '.b'");
  await app.paste(`${HEADER}.global .u32 a.b;\n`);
  await expect(explanation).toContainText("a.b");
  await app.paste(`${HEADER}.global .u32 c.b;\n`);
  await expect(explanation).toHaveCount(0);
  await app.press("It is about this one");
  await expect(explanation).toContainText("c.b");
});

test("a module with no kernel offers its functions", async ({ app, page }) => {
  const define = (name, body) => `define void @${name}(ptr %out) {\n  ${body}\n  ret void\n}\n`;
  const functions = define("_ZN4demo4fillEPf", "store float 1.0, ptr %out") + define('"<b>x</b>"', "");
  await app.paste(TRIPLE + functions);
  await expect(app.verdict).toHaveText(/^Builds for .*, but has no kernel$/);
  const picker = app.result.getByRole("combobox", { name: "Make a kernel of" });
  await expect(picker.locator("option")).toHaveText(["demo::fill", "<b>x</b>", "a function…"]);
  await app.choose("Make a kernel of", "demo::fill");
  await expect(app.verdict).toHaveText(/^Builds for [^,]*$/);
  await expect(app.diff).toContainText("ptx_kernel");
  await expect(page.locator(".command")).toHaveText("ptxfix input.ll --kernel demo::fill");

  await app.button("Options 1").click();
  const field = page.getByRole("textbox", { name: "Kernel", exact: true });
  await expect(field).toHaveValue("demo::fill");
  await field.fill("demo::fill; missing");
  await field.press("Enter");
  await expect(app.verdict).toHaveText("1 error remains");
  await field.fill("");
  await field.press("Enter");
  await expect(app.verdict).toHaveText(/^Builds for .*, but has no kernel$/);
});

test("the choice of LLVM converts for a release, or for libNVVM", async ({ app, page }) => {
  await app.paste(
    `${TRIPLE}define ptx_kernel void @k(ptr captures(none) %p) {\n  store i32 1, ptr %p\n  ret void\n}\n`,
  );
  await expect(app.diagnostics).toContainText("only LLVM 20 to 22 read this text");
  await app.choose("LLVM", "libNVVM");
  await expect(app.diff).toContainText("!nvvmir.version");
  await expect(page.locator(".command")).toContainText("--nvvm");
  await app.choose("LLVM", "16");
  await expect(app.diagnostics).toContainText("llc 16 does not take");
  await expect(page.locator(".command")).not.toContainText("--nvvm");
});

test("the commands are one click away even where they are plain, and build the download", async ({ app }, info) => {
  await app.open(
    "fill.ll",
    `${TRIPLE}define ptx_kernel void @fill.all(ptr %p) {\n  store i32 1, ptr %p\n  ret void\n}\n`,
  );
  await app.choose("LLVM", "19");
  await expect(app.verdict).toHaveText("Builds for sm_80 with LLVM 19");
  await expect(await app.commands()).toContainText("Save the output as fill.fixed.ll");
  await app.button("Copy commands").click();
  await expect(app.toast).toContainText("Copied the commands");
  writeFileSync(info.outputPath("fill.fixed.ll"), await app.download());
  const tools = `set -e; llc() { llc-19 "$@"; }; ptxas() { "$PTXFIX_JUDGES/bin/ptxas-12" "$@"; }\n`;
  const built = spawnSync("bash", ["-c", tools + (await app.clipboard())], {
    cwd: info.outputPath(),
    encoding: "utf8",
  });
  expect(built).toMatchObject({ status: 0, stderr: "" });
  expect(readFileSync(info.outputPath("fill.fixed.cubin")).includes("fill_$_all")).toBe(true);
});

test("with an old CUDA and no GPU chosen, the GPU is one that it has", async ({ app }) => {
  await app.choose("CUDA", "10.2");
  await expect(app.verdict).toHaveText("Builds for sm_75 with LLVM 15 to 22 and CUDA 10.2");
  await expect(await app.commands()).toContainText("ptxas -arch=sm_75");
});

test("a host program with a variadic helper gets a picker, which stays until the module goes", async ({
  app,
  page,
}) => {
  const picker = app.result.getByRole("combobox", { name: "Make a kernel of" });
  await app.paste(readFileSync("tests/core/variadic_host.ll", "utf8"));
  await app.press("Turn on --retarget");
  await expect(app.diagnostics).not.toContainText("cannot be retargeted");
  await expect(picker.locator("option")).toHaveText(["scale", "clear", "a function…"]);
  await app.choose("Make a kernel of", "clear");
  await app.choose("Make a kernel of", "scale");
  await expect(app.verdict).toContainText("Builds for sm_80");
  await expect(picker).toHaveValue("scale");

  const other = `${TRIPLE}define void @other() {\n  ret void\n}\n`;
  for (const replace of [() => app.paste(other), () => app.open("other.ll", other)]) {
    await replace();
    await expect(page.locator(".command")).not.toContainText("--kernel");
    await app.choose("Make a kernel of", "other");
  }
});

test("code between a wiki's or a forum's tags is repaired without them", async ({ app }) => {
  const module = `${HEADER}.global .u32 a.b;\n`;
  for (const paste of [`<pre>${module}</pre>`, `It fails: [code]${module}[/code]`, `{{{\n${module}}}}\n`]) {
    await app.paste(paste);
    await expect(app.verdict).toContainText("Builds");
    expect(String(await app.download())).toBe(module.replace("a.b", "a_$_b"));
  }
});
