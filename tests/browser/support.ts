import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test as base, expect } from "@playwright/test";
import { serve } from "./server.ts";

export const launchOptions = { executablePath: process.env.CHROMIUM, args: ["--disable-quic"] };
export const HEADER = ".version 7.8\n.target sm_75\n.address_size 64\n";
export const TRIPLE = 'target triple = "nvptx64-nvidia-cuda"\n';

/** The command line, which the page must agree with. */
export function ptxfix(input, ...flags) {
  return spawnSync("target/debug/ptxfix", flags, { input, maxBuffer: 1 << 30 }).stdout;
}

export function readCase(name) {
  return readFileSync(`tests/cases/${name}`, "utf8");
}

export class Playground {
  constructor(page) {
    this.page = page;
    this.input = page.getByRole("textbox", { name: "Input", exact: true });
    const region = (name) => page.getByRole("region", { name, exact: true });
    this.diff = region("Diff");
    this.renames = region("Renamed symbols");
    this.substitutions = region("libdevice substitutions");
    this.diagnostics = region("Diagnostics");
    this.result = region("Result");
    this.verdict = this.result.getByRole("heading");
    this.errorBox = page.getByLabel("Error from llc or ptxas");
    this.toast = page.locator(".toast");
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async isBusy(): Promise<boolean> {
    return (await this.page.locator("[aria-busy=true]").count()) > 0;
  }

  /** Waits until the page is up, and all that it shows belongs to the present input and options. */
  async settled(): Promise<void> {
    await expect(this.page.locator(".app:not(:has([aria-busy=true]))")).toBeAttached();
  }

  /** Presses a button, and waits for what follows from it. */
  async press(name: string): Promise<void> {
    await this.button(name).click();
    await this.settled();
  }

  /** Keeps the pause in the typing from coming, until the function that this gives is called. */
  async withholdPause(): Promise<() => Promise<void>> {
    const timers = await this.page.evaluateHandle(() => {
      const real = setTimeout;
      globalThis.setTimeout = (callback, delay) => (delay === 400 ? 0 : real(callback, delay));
      return { restore: () => Object.assign(globalThis, { setTimeout: real }) && undefined };
    });
    return () => timers.evaluate(({ restore }) => restore());
  }

  /** Types where the keyboard is, and waits for the result. */
  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text);
    await this.settled();
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.settled();
  }

  async visit(url) {
    await this.page.goto(url);
    await this.settled();
  }

  async paste(text) {
    await this.page.bringToFront();
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.input.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press(text ? "ControlOrMeta+v" : "Delete");
    await this.settled();
  }

  pick(name, contents) {
    return this.page.locator("input[type=file]").setInputFiles({ name, mimeType: "", buffer: Buffer.from(contents) });
  }

  async open(name, contents) {
    await this.pick(name, contents);
    await this.settled();
    await expect(this.page.locator(".name")).toContainText(name);
  }

  async explain(log) {
    await this.errorBox.fill(log);
    await this.settled();
    return this.diagnostics.locator(".explanation");
  }

  async choose(option, value) {
    await this.page.getByLabel(option, { exact: true }).selectOption(value);
    await this.settled();
  }

  /** Does something in the dialog of the options, closes that, and waits for the result. */
  async inOptions(act: () => Promise<unknown>): Promise<void> {
    await this.page.getByRole("button", { name: /^Options/ }).click();
    await act();
    await this.press("Close Options");
  }

  tick(option: string): Promise<void> {
    return this.inOptions(() => this.page.getByLabel(option).click());
  }

  switchOff(rule: string): Promise<void> {
    return this.inOptions(async () => {
      await this.button("Rules…").click();
      await this.page.getByLabel("Search the rules").fill(rule);
      await this.page.getByRole("checkbox", { name: rule }).uncheck();
      await this.press("Close Rules");
    });
  }

  /** A crash of the engine's first part only brings the rest, so a test of a crash starts with this. */
  async loadWholeEngine(): Promise<void> {
    const restarted = this.page.waitForEvent("worker");
    await this.paste(readCase("math/clang22-openmp-math.ll"));
    await restarted;
    await expect.poll(() => this.page.workers().length).toBe(1);
    await this.choose("Examples", "All three");
  }

  /** Shows the commands, and gives their box. */
  async commands() {
    const box = this.result.getByRole("group", { name: "Commands" });
    if (!(await box.isVisible())) await this.button("Commands").click();
    return box;
  }

  /** Opens the history, and gives the buttons of its entries. */
  async history() {
    await this.button("History").click();
    const dialog = this.page.getByRole("dialog", { name: "History" });
    await expect(dialog).toContainText("kept");
    return dialog.locator(".entry");
  }

  async reopen(text) {
    await (await this.history()).filter({ hasText: text }).first().click();
    await this.settled();
  }

  /** Another tab of the same browser, on the same page. */
  async newTab() {
    const other = new Playground(await this.page.context().newPage());
    await other.visit(this.page.url().split("#")[0]);
    return other;
  }

  /** Another tab with a copy of this one's session storage, as a duplicate has. */
  async duplicate(): Promise<Playground> {
    const opened = this.page.context().waitForEvent("page");
    await this.page.evaluate(() => void open(location.href));
    return new Playground(await opened);
  }

  /** Does something that brings up a question, answers it with OK or Cancel, and gives its words. */
  async answer(isOk: boolean, act: () => Promise<unknown>): Promise<string> {
    const answered = this.page.waitForEvent("dialog", { timeout: 30_000 }).then(async (dialog) => {
      await (isOk ? dialog.accept() : dialog.dismiss());
      return dialog.message();
    });
    const [question] = await Promise.all([answered, act()]);
    await this.settled();
    return question;
  }

  async download(button = "Download") {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.button(button).click()]);
    return readFileSync(await file.path());
  }

  async share() {
    await this.button("Share").click();
    return this.page.getByLabel("Share link").inputValue();
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  site: async ({}, use) => {
    const site = await serve("dist");
    await use(site);
    site.close();
  },
  /** The playground, open. The test fails if the page throws, or asks another origin for anything. */
  app: async ({ page, context, site }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error));
    context.on("request", (request) => request.url().includes(new URL(site.url).host) || faults.push(request.url()));
    const app = new Playground(page);
    await app.visit(site.url);
    await use(app);
    expect(faults).toEqual([]);
  },
});

export { expect };
