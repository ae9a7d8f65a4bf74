// The browser's part of `cargo xtask bench`. It prints rows of: what, its time, what it is compared with, and that one's time.

import { execFileSync } from "node:child_process";
import { closeSync, openSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { chromium } from "@playwright/test";
import { serve } from "./server.ts";
import { launchOptions, Playground } from "./support.ts";

const [ptxfix, ir, ptx, excerpt, output] = process.argv.slice(2);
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

/** Loads the engine and a file in a fresh page, and times the last of so many repairs. */
async function inWasm(file, runs) {
  const [page, glue] = [await browser.newPage(), `${target.url}web/generated/engine.js`];
  await page.goto(glue);
  const time = await page.evaluate(
    async ([glue, url, runs]) => {
      const engine = await import(glue);
      await engine.default({ module_or_path: "engine_bg.wasm" });
      const input = new Uint8Array(await (await fetch(url)).arrayBuffer());
      // A new page's process is still starting, on the same cores.
      await new Promise((resolve) => setTimeout(resolve, 1000));
      let start = 0;
      for (let run = 0; run < runs; run++) {
        start = performance.now();
        new engine.Session(input, {}).free();
      }
      return performance.now() - start;
    },
    [glue, file.replace("target/", target.url), runs],
  );
  await page.close();
  return time;
}

for (const file of [ir, ptx]) {
  const onOneCore = () => native("taskset", "1", ptxfix, file);
  for (const [which, runs] of Object.entries({ first: 1, third: 3 })) {
    const name = `${basename(file)}: the wasm's ${which} run`;
    await compare(7, name, () => inWasm(file, runs), "ptxfix on one core", onOneCore);
  }
}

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

/** From a key's event to the frame that shows its result. */
async function untilResult(app) {
  await app.page.evaluate(() => {
    globalThis.shown = new Promise((resolve) => {
      const watch = (key) =>
        new MutationObserver((_, observer) => {
          if (document.querySelector("[aria-busy=true]")) return;
          observer.disconnect();
          requestAnimationFrame(() => resolve(performance.now() - key.timeStamp));
        }).observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
      addEventListener("keydown", watch, { once: true, capture: true });
    });
  });
  await app.page.keyboard.press("Space");
  return app.page.evaluate(() => globalThis.shown);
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

const typed = new Playground(await browser.newPage());
const lines = readFileSync(excerpt, "utf8").split("\n").length;
await typed.visit(site.url);
await typed.open(basename(excerpt), readFileSync(excerpt));
await typed.input.focus();
await compare(
  15,
  `${lines} lines: from a key to its result`,
  () => untilResult(typed),
  "ptxfix",
  () => native(ptxfix, excerpt),
);

console.log(JSON.stringify(rows));
await browser.close();
site.close();
target.close();
