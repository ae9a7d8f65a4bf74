import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { gzipSync } from "node:zlib";
import { serve } from "./server.ts";
import { expect, ptxfix, test } from "./support.ts";

let project = "";
const run = (program, ...words) => execFileSync(program, words, { cwd: project, encoding: "utf8", stdio: "pipe" });

test.beforeAll(() => {
  project = mkdtempSync(join(tmpdir(), "ptxfix-"));
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--no-audit", `./${run("npm", "pack", "--silent", resolve("target/npm")).trim()}`);
});

test.afterAll(() => rmSync(project, { recursive: true }));

test("the packed package runs in Node, with types and clear errors", () => {
  const program = `import { explain, fix, type Fixed } from "ptxfix";
    const fixed: Fixed = fix("@hit.count = global i32 0", { llvm: 19 });
    const refusal = (attempt: () => Fixed) => { try { attempt() } catch (error) { return String(error) } };
    // @ts-expect-error
    const misspelled = refusal(() => fix(fixed.text, { minimum: true }));
    const cause: string = explain("no libcall available for fexp").errors[0].meaning;
    console.log(JSON.stringify([fixed.text, fixed.renames[0].to, refusal(() => fix("")), misspelled, cause]));`;
  writeFileSync(join(project, "main.ts"), program);
  run(resolve("node_modules/.bin/tsc"), "main.ts", "--strict", "--module", "nodenext");
  const expected = ["@hit_$_count = global i32 0", "hit_$_count", /is empty/, /unknown field `minimum`/, /no libm/];
  for (const [index, value] of JSON.parse(run("node", "main.js")).entries()) expect(value).toMatch(expected[index]);
});

test("the packed package runs in a browser", async ({ page }) => {
  writeFileSync(join(project, "index.html"), "<!doctype html>");
  const site = await serve(project);
  await page.goto(site.url);
  const text = await page.evaluate(
    'import("./node_modules/ptxfix/browser.js").then(({ fix, explain }) => fix("@a.b = global i8 0").text + explain("x").text)',
  );
  expect(text).toContain("@a_$_b = global i8 0This message is unknown");
  site.close();
});

for (const vite of ["vite5", "vite6", "vite7"]) {
  test(`the packed package runs in ${vite} with no configuration, served and built`, async ({ page }) => {
    const root = join(project, vite);
    mkdirSync(root);
    writeFileSync(join(root, "index.html"), '<!doctype html><script type="module" src="/main.js"></script>');
    writeFileSync(
      join(root, "main.js"),
      'import { fix } from "ptxfix"; document.title = fix("@a.b = global i8 0").text;',
    );
    const program = join(process.env.BUILDERS, "node_modules", vite, "bin/vite.js");

    const server = spawn("node", [program, root, "--host", "127.0.0.1", "--port", "0"]);
    try {
      let printed = "";
      server.stdout.on("data", (chunk) => {
        printed += chunk;
      });
      const address = () => stripVTControlCharacters(printed).match(/http:\S+\//)?.[0];
      await expect.poll(address).toBeTruthy();
      await page.goto(address());
      await expect(page).toHaveTitle("@a_$_b = global i8 0");
    } finally {
      server.kill();
    }

    run("node", program, "build", root);
    const site = await serve(join(root, "dist"), "/");
    await page.goto(site.url);
    await expect(page).toHaveTitle("@a_$_b = global i8 0");
    site.close();
  });
}

test("an option's error names the option", async () => {
  const { fix } = await import(join(project, "node_modules/ptxfix/node.js"));
  const bad = { llvm: "19", cuda: 12.9, arch: "big", language: "llvm", libdevice: true, minimal: "yes", allow: 1 };
  for (const [name, value] of Object.entries(bad)) {
    expect(() => fix("@a = global i8 0", { retarget: true, [name]: value })).toThrow(`\`${name}\`: `);
  }
});

test("the entry for browsers is exported, and `allow` takes the word all", () => {
  const program = `import { fix } from "ptxfix";
    const { text } = fix(".reg .f32 %f; div.f32 %f, %f, 3.0;", { allow: "all" });
    console.log(text + " " + import.meta.resolve("ptxfix/browser.js"));`;
  expect(run("node", "--input-type=module", "-e", program)).toMatch(/div\.rn\.f32 .*ptxfix\/browser\.js$/m);
});

test("the package's README states the size of the bundled entry", () => {
  const bundled = readFileSync("target/npm/bundled.js");
  const [, plain, gzipped] = readFileSync("target/npm/README.md", "utf8").match(/([\d.]+) MB .*? ([\d.]+) MB gzipped/);
  expect(bundled.length / 1e6 / plain).toBeCloseTo(1, 1);
  expect(gzipSync(bundled).length / 1e6 / gzipped).toBeCloseTo(1, 1);
});

test("wasm and native agree on every case, whole and spliced", async () => {
  const { fix } = await import(join(project, "node_modules/ptxfix/node.js"));
  const names = readdirSync("tests/cases", { recursive: true }).filter((name) => /\.(ll|ptx)$/.test(name));
  const whole = names.sort().map((name) => readFileSync(join("tests/cases", name)));
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 0x7fffffff;
    return seed % limit;
  };
  const spliced = whole.map((one) =>
    Buffer.concat([one.subarray(0, below(one.length)), one.subarray(below(one.length))]),
  );
  const latin1 = Buffer.from('@a.b = global [4 x i8] c"caf\xe9"\n', "latin1");
  for (const input of [...whole, ...spliced, latin1]) {
    const [entry] = JSON.parse(ptxfix(input, "--report", "-", "-o", "/dev/null")).files;
    if (!entry) {
      expect(() => fix(input)).toThrow();
      continue;
    }
    // The link commands name the files and tools that the command line finds.
    const particular = { path: "", next_steps: [] };
    const [result, bytes] = [fix(input), ptxfix(input)];
    expect({ ...result, ...particular }).toEqual({ ...entry, ...particular, text: String(bytes) });
    expect(Buffer.from(result.bytes).equals(bytes)).toBe(true);
  }
});
