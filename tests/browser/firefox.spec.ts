// The main paths in an unpatched Firefox. Puppeteer drives it, since Playwright needs a build of its own.

import { mkdirSync, writeFileSync } from "node:fs";
import puppeteer from "puppeteer-core";
import { serve } from "./server.ts";
import { test as base, expect, TRIPLE } from "./support.ts";

const MODULE = `${TRIPLE}@a.b = global i32 0\n`;
const REPAIRED = `${TRIPLE}@a_$_b = global i32 0\n`;

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  tab: async ({}, use) => {
    const browser = await puppeteer.launch({
      browser: "firefox",
      executablePath: process.env.FIREFOX,
      defaultViewport: { width: 1366, height: 768 },
    });
    await use(await browser.newPage());
    await browser.close();
  },
});

const settled = (frame) => frame.waitForSelector(".app:not(:has([aria-busy=true]))");
const text = (frame, selector) => frame.$eval(selector, (element) => element.textContent);

async function shortcut(tab, key) {
  await tab.keyboard.down("Control");
  await tab.keyboard.press(key);
  await tab.keyboard.up("Control");
}

/** Firefox asks the user before a script reads or writes the clipboard, so these go by the keys. */
async function inField(tab, value, key) {
  const field = await tab.evaluateHandle((value) => {
    const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value }));
    field.focus();
    field.select();
    return field;
  }, value);
  await shortcut(tab, key);
  return field.evaluate((field) => {
    field.remove();
    return field.value;
  });
}

async function copyResult(tab, frame) {
  await frame.click("button.primary");
  await frame.waitForFunction(() => document.querySelector(".toast")?.textContent.includes("Copied"));
  return inField(tab, "", "v");
}

test("Firefox pastes, repairs, copies and reloads", async ({ tab, site }) => {
  await tab.goto(site.url);
  await settled(tab);
  await inField(tab, MODULE, "c");
  await tab.click(".cm-content");
  await shortcut(tab, "v");
  await settled(tab);
  expect(await text(tab, ".verdict h2")).toBe("Builds");
  expect(await copyResult(tab, tab)).toBe(REPAIRED);
  await tab.reload();
  await settled(tab);
  expect(await text(tab, ".cm-content")).toBe(MODULE.replaceAll("\n", ""));
  expect(await text(tab, ".diff ins")).toBe("@a_$_b");
});

test("Firefox runs a demo from another origin", async ({ tab, site }, info) => {
  mkdirSync(info.outputPath(), { recursive: true });
  const html = `<!doctype html><script defer src="${site.url}embed.js"></script><pre class="ptxfix-demo">${MODULE}</pre>`;
  writeFileSync(info.outputPath("index.html"), html);
  const host = await serve(info.outputPath(), "/");
  await tab.goto(host.url);
  await tab.waitForFunction(() => !document.querySelector("pre").checkVisibility());
  const [, demo] = tab.frames();
  await settled(demo);
  expect(await text(demo, ".diff ins")).toBe("@a_$_b");
  expect(await copyResult(tab, demo)).toBe(REPAIRED);
  host.close();
});
