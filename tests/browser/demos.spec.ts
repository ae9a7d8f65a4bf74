import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { serve } from "./server.ts";
import { expect, Playground, test } from "./support.ts";

/** Builds a book from the very snippets that the docs give. */
async function book(site, folder) {
  const docs = readFileSync("docs/embedding.md", "utf8").replaceAll("https://example.org/ptxfix/", site.url);
  const [, head] = docs.match(/## mdBook[\s\S]*?```html\n([\s\S]*?)```/);
  const [, demo] = docs.match(/````markdown\n([\s\S]*?)````/);
  const second =
    '<ptxfix-demo language="ptx">\n\n```\n{ .reg .b32 act; mov.b32 act, 1; } // <b> & co\n```\n\n</ptxfix-demo>';
  const files = {
    "book.toml": '[book]\ntitle = "Kernels"\n',
    "theme/head.hbs": `${head}<style>button, table { display: none !important }</style>`,
    "src/SUMMARY.md": "[Demos](demos.md)\n",
    "src/demos.md": `# Demos\n\n${demo}\n${"Text.\n\n".repeat(150)}${second}\n`,
  };
  for (const name of ["src", "theme"]) mkdirSync(`${folder}/${name}`, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(`${folder}/${name}`, text);
  execFileSync(process.env.MDBOOK, ["build", folder], { stdio: "pipe" });
  return serve(`${folder}/book`, "/");
}

test("an mdBook on another port shows live demos", async ({ page, context, site }, info) => {
  const host = await book(site, info.outputPath());
  await page.goto(`${host.url}demos.html`);
  const demos = page.locator("ptxfix-demo");
  const [first, second] = [0, 1].map((index) => new Playground(demos.nth(index).frameLocator("iframe")));
  await first.settled();
  await expect(first.diff).toContainText("hit_$_count");
  await expect(first.button("Copy")).toBeVisible();
  await expect(demos.first().locator("pre")).toBeHidden();
  await expect(demos.last().locator("iframe")).toHaveCount(0);

  const height = async () => (await demos.first().locator("iframe").boundingBox()).height;
  const before = await height();
  await first.input.press("ControlOrMeta+End");
  await page.keyboard.type("@typed.here = global i8 0\n");
  await first.settled();
  await expect(first.renames).toContainText("typed_$_here");
  await expect.poll(height).toBeGreaterThan(before);
  const inside = first.page.locator("body");
  await expect.poll(async () => Math.abs((await height()) - (await inside.boundingBox()).height)).toBeLessThan(2);
  expect(await inside.evaluate(() => localStorage.length)).toBe(0);

  const link = first.page.getByRole("link", { name: "Open in playground" });
  const [tab] = await Promise.all([context.waitForEvent("page"), link.click()]);
  const playground = new Playground(tab);
  await playground.settled();
  await expect(playground.renames).toContainText("typed_$_here");
  await expect(tab.getByLabel("LLVM", { exact: true })).toHaveValue("19");
  await tab.close();

  await demos.last().scrollIntoViewIfNeeded();
  await second.settled();
  await expect(second.diff).toContainText("%r_act, 1; } // <b> & co");
  await page.evaluate(() => document.documentElement.classList.replace("light", "navy"));
  await expect(second.page.locator("html")).toHaveCSS("color-scheme", "dark");
  host.close();
});

test("without JavaScript a demo is its code block", async ({ browser, site }, info) => {
  const host = await book(site, info.outputPath());
  const page = await browser.newPage({ javaScriptEnabled: false });
  await page.goto(`${host.url}demos.html`);
  await expect(page.getByText("@hit.count").first()).toBeVisible();
  await page.close();
  host.close();
});

test("a plain iframe address works, and leaves the draft alone", async ({ app, site }) => {
  await app.paste("@my.draft = global i32 0");
  await app.visit(`${site.url}embed.html#code=${encodeURIComponent("@in.frame = global i8 0")}&minimal`);
  await app.input.press("End");
  await app.type("1");
  await expect(app.diff).toContainText("@in_$_frame = global i8 01");
  await app.visit(site.url);
  await expect(app.input).toHaveText("@my.draft = global i32 0");
});

test("each rule in the reference has a live demo that finds it", async ({ page, site }) => {
  await page.goto(`${site.url}rules.html`);
  await expect(page.locator("#illegal-name samp")).toContainText("Parsing error near");
  for (const section of await page.locator("section").all()) {
    const name = await section.getAttribute("id");
    await section.locator("ptxfix-demo").scrollIntoViewIfNeeded();
    const demo = new Playground(section.frameLocator("iframe"));
    await demo.settled();
    await expect(demo.diagnostics.getByRole("link", { name, exact: true }).first()).toBeAttached();
  }
});
