import { defineConfig } from "@playwright/test";
import { launchOptions } from "./support.ts";

export default defineConfig({
  outputDir: "../../target/browser-results",
  reporter: "list",
  forbidOnly: true,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  workers: 2,
  use: { launchOptions, viewport: { width: 1366, height: 768 }, permissions: ["clipboard-read", "clipboard-write"] },
});
