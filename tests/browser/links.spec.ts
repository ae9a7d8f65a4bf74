import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect, Playground, test } from "./support.ts";

const MINE = "@my.draft = global i32 0";

test("a link carries the text and the options to another browser", async ({ app, page, browser }) => {
  await app.paste(`; é & # %20\n${MINE}`);
  await page.getByLabel("CUDA", { exact: true }).selectOption("12.9");
  await app.settled();
  await app.tick("Relocatable");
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

test("a link of version 1 opens", async ({ app, page, site }) => {
  await app.visit(`${site.url}#${readFileSync("crates/ptxfix-view/tests/stored/link-1.txt", "utf8").trim()}`);
  await expect(app.input).toContainText("@stored.sample");
  await expect(page.getByLabel("LLVM", { exact: true })).toHaveValue("16");
});

test("a link is no longer offered once the text or an option has changed", async ({ app }) => {
  await app.paste(MINE);
  await app.share();
  await app.input.press("1");
  await expect(app.toast).toHaveCount(0);
  await app.share();
  await app.choose("LLVM", "19");
  await expect(app.toast).toHaveCount(0);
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
