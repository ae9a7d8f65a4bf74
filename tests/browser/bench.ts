// The browser's part of `cargo xtask bench`. It prints rows of: what, its time, what it is compared with, and that one's time.

import { execFileSync } from "node:child_process";
import { closeSync, openSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { chromium } from "@playwright/test";
import { serve } from "./server.ts";
import { launchOptions, Playground } from "./support.ts";

const [ptxfix, ir, ptx, output] = process.argv.slice(2);
const [site, target] = await Promise.all([serve("dist"), serve("target")]);
const browser = await chromium.launch(launchOptions);
const rows = [];

function native(program, ...words) {
  const [file, start] = [openSync(output, "w"), performance.now()];
  execFileSync(program, words, { stdio: ["ignore", file, "ignore"] });
  const time = performance.now() - start;
  closeSync(file);
  rmSync(output);
  return time;
}

/** Takes turns, and adds a row with both medians. */
async function compare(rounds, name, measure, otherName, other) {
  const times = [[], []];
  for (let round = 0; round < rounds; round++) {
    times[0].push(await measure());
    times[1].push(await other());
  }
  const [own, others] = times.map((all) => all.sort((a, b) => a - b)[rounds >> 1]);
  rows.push([name, own, otherName, others]);
}

const engine = await browser.newPage();
await engine.goto(`${target.url}web/generated/engine.js`);
await engine.evaluate(async (url) => {
  globalThis.engine = await import(`${url}web/generated/engine.js`);
  await globalThis.engine.default({ module_or_path: `${url}web/generated/engine_bg.wasm` });
}, target.url);
for (const file of [ir, ptx]) {
  await engine.evaluate(
    async (url) => {
      globalThis.input = new Uint8Array(await (await fetch(url)).arrayBuffer());
    },
    file.replace("target/", target.url),
  );
  const repair = () =>
    engine.evaluate(() => {
      const start = performance.now();
      new globalThis.engine.Session(globalThis.input, {}).free();
      return performance.now() - start;
    });
  await compare(21, `${basename(file)}: the wasm`, repair, "ptxfix", () => native(ptxfix, file));
}
await engine.close();

/** Opens the IR in a fresh page, and times what `then` waits for. */
async function opened(then) {
  const app = new Playground(await browser.newPage());
  await app.visit(site.url);
  const start = performance.now();
  await app.page.locator("input[type=file]").setInputFiles(ir);
  const time = await then(app, start);
  await app.page.close();
  return time;
}

const shows = (app, selector, text) =>
  app.page.waitForFunction(
    ([selector, text]) => document.querySelector(selector).textContent.includes(text),
    [selector, text],
  );

async function untilDiff(app, start) {
  await shows(app, '[aria-label="Diff"]', "@ptxfix_");
  return performance.now() - start;
}

async function untilEcho(app) {
  await shows(app, ".cm-content", "ModuleID");
  await app.input.focus();
  if (!(await app.isBusy())) throw new Error("the repair ended before the typing began");
  const start = performance.now();
  await app.page.keyboard.type("§");
  await shows(app, ".cm-content", "§");
  return performance.now() - start;
}

const name = basename(ir);
await compare(
  5,
  `${name}: from opened to diff`,
  () => opened(untilDiff),
  "opt-22",
  () => native("opt-22", "-S", ir),
);
await compare(
  5,
  `${name}: a key typed meanwhile`,
  () => opened(untilEcho),
  "opened to diff",
  () => opened(untilDiff),
);

console.log(JSON.stringify(rows));
await browser.close();
site.close();
target.close();
