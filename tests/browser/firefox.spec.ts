// The main paths in an unpatched Firefox. Puppeteer drives it, since Playwright needs a build of its own.

import { mkdirSync, writeFileSync } from "node:fs";
import puppeteer from "puppeteer-core";
import { serve } from "./server.ts";
import { bulky, kept } from "./storage.ts";
import { test as base, expect, TRIPLE } from "./support.ts";

const MODULE = `${TRIPLE}@a.b = global i32 0\n`;
const REPAIRED = `${TRIPLE}@a_$_b = global i32 0\n`;

const test = base.extend({
  preferences: [{}, { option: true }],
  tab: async ({ preferences }, use) => {
    const browser = await puppeteer.launch({
      browser: "firefox",
      executablePath: process.env.FIREFOX,
      extraPrefsFirefox: preferences,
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
  expect(await text(tab, ".verdict h2")).toMatch(/^Builds for/);
  expect(await copyResult(tab, tab)).toBe(REPAIRED);
  await tab.reload();
  await settled(tab);
  expect(await text(tab, ".cm-content")).toBe(MODULE.replaceAll("\n", ""));
  expect(await text(tab, ".diff ins")).toBe("@a_$_b");
});

test.describe("with a quota of 8 MB", () => {
  // The offline copy would take a share of the quota.
  const preferences = { "dom.quotaManager.temporaryStorage.fixedLimit": 8000, "dom.serviceWorkers.enabled": false };
  test.use({ preferences });

  test("Firefox evicts the oldest texts, but none for a text that cannot fit", async ({ tab, site }, info) => {
    mkdirSync(info.outputPath(), { recursive: true });
    async function open(name: string, size: number): Promise<void> {
      writeFileSync(info.outputPath(name), bulky(name, size));
      await (await tab.$("input[type=file]")).uploadFile(info.outputPath(name));
      await expect.poll(() => text(tab, ".name")).toContain(name);
      await settled(tab);
    }
    await tab.goto(site.url);
    await settled(tab);
    for (const name of ["first", "second", "third", "fourth"]) await open(name, 2_200_000);
    expect(await kept(tab)).toEqual(["@fourth", "@third", "@second"]);
    await open("huge", 12_000_000);
    expect(await text(tab, ".unsaved")).toContain("Not saved");
    expect(await kept(tab)).toEqual(["@fourth", "@third", "@second"]);
    tab.once("dialog", (dialog) => dialog.accept());
    await open("fifth", 2_200_000);
    expect(await kept(tab)).toEqual(["@fifth", "@fourth", "@third"]);
  });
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
