// What the page does when its engine, its tab or its server fails.

import { expect, Playground, test } from "./support.ts";

const MINE = "@my.draft = global i32 0";

test("a crashed worker is restarted by the next edit, and only by that", async ({ app, page }) => {
  await app.loadWholeEngine();
  let started = 0;
  page.on("worker", () => started++);
  await page.workers()[0].evaluate(() => {
    Uint8Array.prototype.set = () => {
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

for (const file of ["worker.js", "engine.wasm.xz"]) {
  test(`a failed download of ${file} is no crash, and can be tried again`, async ({ page, site }) => {
    site.rewrite = (name, bytes) => (name.endsWith(file) ? Promise.reject({ status: 503 }) : bytes);
    const app = new Playground(page);
    await app.visit(site.url);
    await expect(app.diff).toContainText("did not load");
    await expect(app.diff).not.toContainText("crashed");
    site.rewrite = (_name, bytes) => bytes;
    await app.press("Run it");
    await expect(app.renames).toContainText("decay_$_rate");
  });
}

test("a text that took the tab down is not run again unasked", async ({ app, page }) => {
  await app.paste(MINE);
  await page.addInitScript(() => sessionStorage.setItem("ptxfix.starting", "1"));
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

for (const [fault, rewrite] of Object.entries({
  hangs: () => new Promise(() => {}),
  "answers 503": () => Promise.reject({ status: 503 }),
})) {
  test(`the offline copy serves when the server ${fault}`, async ({ app, page, site }) => {
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    site.rewrite = rewrite;
    await app.reload();
    await app.paste(MINE);
    await expect(app.renames).toContainText("my_$_draft");
  });
}

for (const failing of ["assets/", "engine.wasm.xz"]) {
  test(`the offline copy serves when a new release's page loads and its ${failing} fails`, async ({
    app,
    page,
    site,
  }) => {
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    const [, release] = String(site.served.get("index.html")).match(/assets\/(\w+)/);
    let isBroken = true;
    site.alias = (name) => name.replace("assets/next", `assets/${release}`);
    site.rewrite = (name, bytes) => {
      if (isBroken && name.includes(failing)) return Promise.reject({ status: 404 });
      return name === "index.html"
        ? String(bytes).replaceAll(release, "next").replace("<title>", "<title>Next ")
        : bytes;
    };
    await app.reload();
    await expect(page).not.toHaveTitle(/^Next/);
    await expect(app.renames).toContainText("decay_$_rate");
    isBroken = false;
    await app.reload();
    await expect(page).toHaveTitle(/^Next/);
    await expect(app.renames).toContainText("decay_$_rate");
  });
}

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
