import { mkdirSync, writeFileSync } from "node:fs";
import { build, snippet } from "./builders.ts";
import { serve } from "./server.ts";
import { expect, Playground, TRIPLE, test } from "./support.ts";

function book(site, folder) {
  const second =
    '<ptxfix-demo language="ptx">\n\n```\n{ .reg .b32 act; mov.b32 act, 1; } // <b> & co\n```\n\n</ptxfix-demo>';
  return build("mdbook", folder, {
    "book.toml": '[book]\ntitle = "Kernels"\n',
    "theme/head.hbs": `${snippet(site, "mdBook", "html")}<style>button, table { display: none !important }</style>`,
    "src/SUMMARY.md": "[Demos](demos.md)\n",
    "src/demos.md": `# Demos\n\n${snippet(site, "mdBook", "markdown")}\n${"Text.\n\n".repeat(150)}${second}\n`,
  });
}

test("an mdBook on another port shows live demos", async ({ page, context, site }, info) => {
  const host = await book(site, info.outputPath());
  await page.goto(`${host.url}demos.html`);
  const demos = page.locator("ptxfix-demo");
  const [first, second] = [0, 1].map((index) => new Playground(demos.nth(index).frameLocator("iframe")));
  await first.settled();
  await expect(first.diff).toContainText("hit_$_count");
  await expect(first.button("Copy output")).toBeVisible();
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
  expect(await inside.evaluate(async () => localStorage.length + (await indexedDB.databases()).length)).toBe(0);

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

/** Serves one page with the script, on another origin than the site. */
async function hostPage(site, info, body, attributes = "") {
  mkdirSync(info.outputPath(), { recursive: true });
  writeFileSync(
    info.outputPath("index.html"),
    `<!doctype html><script defer src="${site.url}embed.js" ${attributes}></script>${body}`,
  );
  return serve(info.outputPath(), "/");
}

const demoIn = (page, index = 0) => new Playground(page.locator("ptxfix-demo").nth(index).frameLocator("iframe"));

test("Copy works across origins, also in a frame that its host has not allowed it", async ({ page, site }, info) => {
  const code = (name) => `@${name}.x = global i8 0`;
  const plain = `<iframe id="plain" height="400" width="600" src="${site.url}embed.html#code=${code("plain")}"></iframe>`;
  const host = await hostPage(site, info, `<ptxfix-demo><pre>${code("element")}</pre></ptxfix-demo>${plain}`);
  await page.goto(host.url);
  for (const [name, demo] of Object.entries({
    element: demoIn(page),
    plain: new Playground(page.frameLocator("#plain")),
  })) {
    await demo.settled();
    await demo.press("Copy output");
    await expect(demo.toast).toContainText("Copied");
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`@${name}_$_x = global i8 0`);
  }
  host.close();
});

test("a bad attribute is named, and neither it nor Undo takes the author's code away", async ({ page, site }, info) => {
  const host = await hostPage(site, info, '<ptxfix-demo language="llvm"><pre>@a.b = global i8 0</pre></ptxfix-demo>');
  await page.goto(host.url);
  const demo = demoIn(page);
  await demo.settled();
  await expect(demo.toast).toContainText("language cannot be llvm");
  await demo.input.press("ControlOrMeta+z");
  await expect(demo.input).toHaveText("@a.b = global i8 0");
  host.close();
});

test("a demo without a substitution shows its commands", async ({ page, site }, info) => {
  const code = `${TRIPLE}declare float @__nv_expf(float)
    define float @f(float %x) {\n%y = call float @__nv_expf(float %x)\nret float %y\n}`;
  const host = await hostPage(site, info, `<pre class="live">${code}</pre><pre>${code}</pre>`, 'data-selector=".live"');
  await page.goto(host.url);
  await demoIn(page).settled();
  await expect(await demoIn(page).commands()).toContainText("llvm-link");
  await expect(page.locator("ptxfix-demo")).toHaveCount(1);
  host.close();
});

test("a demo follows a dark class on a wrapper, and grey text is no such thing", async ({ page, site }, info) => {
  const style = "<style>.dark { background: #111 } .night { color: #eee } .grey { color: #999 }</style>";
  const host = await hostPage(
    site,
    info,
    `${style}<main><div><pre class="ptxfix-demo">@a = global i8 0</pre></div></main>`,
  );
  await page.goto(host.url);
  await demoIn(page).settled();
  for (const [name, scheme] of Object.entries({ dark: "dark", plain: "light", night: "dark", grey: "light" })) {
    await page.locator("main").evaluate((main, name) => main.setAttribute("class", name), name);
    await expect(demoIn(page).page.locator("html")).toHaveCSS("color-scheme", scheme);
  }
  host.close();
});

test("a mistyped rule id is named, and the demo runs with the others", async ({ page, site }, info) => {
  const code = `${TRIPLE}@a.b = global i8 0`;
  const host = await hostPage(
    site,
    info,
    `<ptxfix-demo skip="bare-registers,exported-rename"><pre>${code}</pre></ptxfix-demo>`,
  );
  await page.goto(host.url);
  const demo = demoIn(page);
  await demo.settled();
  await expect(demo.toast).toContainText("There is no rule bare-registers to skip");
  await expect(demo.diff).toContainText("a_$_b");
  await expect(demo.result).toContainText("switched off: exported-rename");
  host.close();
});

test("a demo that is moved keeps the visitor's edits, and the host never hears them", async ({ page, site }, info) => {
  const body = '<div id="old"><pre class="ptxfix-demo">@a.b = global i8 0</pre></div><div id="new"></div>';
  const listener = "<script>heard = ''; onmessage = ({ data }) => heard += JSON.stringify(data)</script>";
  const host = await hostPage(site, info, body + listener);
  await page.goto(host.url);
  const demo = demoIn(page);
  await demo.settled();
  await demo.input.press("End");
  await page.keyboard.type(" ; secret");
  await demo.settled();
  const reloaded = page.waitForEvent("framenavigated");
  await page.evaluate(() => document.querySelector("#new").append(document.querySelector("#old")));
  await reloaded;
  await demo.settled();
  await expect(demo.input).toHaveText("@a.b = global i8 0 ; secret");
  expect(await page.evaluate("heard")).toMatch(/^({"ptxfix\w+":(\d+|true)})+$/);
  await page.reload();
  await expect(demo.input).toHaveText("@a.b = global i8 0");
  host.close();
});

test("a demo hides no prose, even in a wrapper whose class is like a code block's", async ({ page, site }, info) => {
  const body = '<div class="language-en"><p>Before.</p><pre class="ptxfix-demo">@a = global i8 0</pre></div>';
  const host = await hostPage(site, info, body);
  await page.goto(host.url);
  await expect(page.locator("pre")).toBeHidden();
  await expect(page.getByText("Before.")).toBeVisible();
  host.close();
});
