import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect, Playground, test } from "./support.ts";

const MINE = "@my.draft = global i32 0";

test("a link carries the text and the options to another browser", async ({ app, page, browser }) => {
  await app.paste(`; é & # %20\n${MINE}`);
  await page.getByLabel("CUDA", { exact: true }).selectOption("12.9");
  await app.settled();
  await page.getByLabel("Relocatable").check();
  await app.settled();
  const link = await app.share();
  expect(await app.clipboard()).toBe(link);
  const other = new Playground(await browser.newPage());
  await other.visit(link);
  await expect(other.input).toHaveText(`; é & # %20${MINE}`);
  await expect(other.page.getByLabel("CUDA", { exact: true })).toHaveValue("12.9");
  await expect(other.page.getByLabel("Relocatable")).toBeChecked();
  await other.page.close();
});

test("a long link comes with a warning", async ({ app }) => {
  await app.paste(`${MINE}\n; ${randomBytes(3000).toString("hex")}`);
  await app.share();
  await expect(app.toast).toContainText("too long to post");
});

test("a link and a draft of version 1 open", async ({ app, page, site }) => {
  const stored = (name) => readFileSync(`crates/ptxfix-view/tests/stored/${name}`, "utf8").trim();
  await page.evaluate((draft) => localStorage.setItem("ptxfix.draft", draft), stored("draft-1.json"));
  await app.reload();
  await expect(app.input).toContainText("@stored.sample");
  await app.paste(MINE);
  await app.visit(`${site.url}#${stored("link-1.txt")}`);
  await expect(app.input).toContainText("@stored.sample");
  await expect(page.getByLabel("LLVM", { exact: true })).toHaveValue("16");
});

test("a bad link gets a message and leaves the draft alone", async ({ app, site }) => {
  await app.paste(MINE);
  const bomb = `${site.url}#v1.${deflateSync(Buffer.alloc(9 << 20, 32)).toString("base64url")}`;
  const links = { damaged: (await app.share()).slice(0, -9), "8 MiB": bomb, newer: `${site.url}#v99.AAAA` };
  for (const [message, link] of Object.entries(links)) {
    await app.visit(link);
    await expect(app.toast).toContainText(message);
    await app.reload();
    await expect(app.toast).toContainText(message);
    await expect(app.input).toHaveText(MINE);
  }
});

test("the draft survives a reload, examples and links", async ({ app, page, site }) => {
  await app.paste(MINE);
  await app.reload();
  await expect(app.renames).toContainText("my_$_draft");
  await app.press("Registers");
  await app.press("Symbol names");
  await app.press("Undo");
  await expect(app.input).toHaveText(MINE);
  await page.goto("about:blank");
  await app.visit(`${site.url}#code=@theirs = global i8 0`);
  await expect(app.input).toContainText("@theirs");
  await page.getByLabel("Minimal").check();
  await app.settled();
  await app.visit(site.url);
  await expect(app.input).toHaveText(MINE);
});

for (const [state, script] of Object.entries({
  full: "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
  blocked: "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError') } })",
})) {
  test(`${state} storage is no error`, async ({ app, page }) => {
    await page.addInitScript(script);
    await app.reload();
    await app.paste(MINE);
    await expect(app.renames).toContainText("my_$_draft");
    await expect(app.toast).toHaveCount(0);
  });
}

test("a crashed worker is restarted by the next edit, and only by that", async ({ app, page }) => {
  let started = 0;
  page.on("worker", () => started++);
  await page.workers()[0].evaluate(() => {
    TextEncoder.prototype.encode = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await app.paste(MINE);
  await expect(app.diff).toContainText("crashed");
  await expect(app.input).toHaveText(MINE);
  expect(started).toBe(0);
  await app.type("1");
  await expect(app.renames).toContainText("my_$_draft");
  expect(started).toBe(1);
});

test("a draft that took the tab down is not run again unasked", async ({ app, page }) => {
  await app.paste(MINE);
  await page.addInitScript(() => localStorage.setItem("ptxfix.starting", "1"));
  await app.reload();
  await expect(app.diff).toContainText("has not run it again");
  await app.press("Run it");
  await expect(app.renames).toContainText("my_$_draft");
});

test("it picks up a new release, and works offline", async ({ app, page, site }) => {
  await page.evaluate(() => navigator.serviceWorker.ready);
  const [, release] = String(site.served.get("index.html")).match(/assets\/(\w+)/);
  site.rewrite = (name, bytes) => {
    if (name === "offline.js") return String(bytes).replaceAll(new RegExp(`(?<!assets/)${release}`, "g"), "next");
    return name === "index.html" ? String(bytes).replace("<title>", "<title>Next ") : bytes;
  };
  await app.reload();
  await expect(page).toHaveTitle(/^Next/);
  const registration = await page.evaluateHandle(async () => (await navigator.serviceWorker.ready).update());
  await expect.poll(() => registration.evaluate(({ installing, waiting }) => !installing && !waiting)).toBe(true);
  site.close();
  await app.reload();
  await expect(page).toHaveTitle(/^Next/);
  await app.paste(MINE);
  await expect(app.renames).toContainText("my_$_draft");
});

for (const file of ["index.html", "embed.html", "rules.html"]) {
  test(`the policy of ${file} stops a request to another origin`, async ({ page, site }) => {
    await page.goto(site.url + file);
    const blocked = await page.evaluate(
      (url) => {
        fetch(url).catch(() => undefined);
        return new Promise((resolve) =>
          addEventListener("securitypolicyviolation", (event) => resolve(event.blockedURI)),
        );
      },
      site.url.replace("127.0.0.1", "localhost"),
    );
    expect(blocked).toContain("localhost");
  });
}
