import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The system's browser: Playwright's own is never downloaded. The headless shell takes the least CPU. */
function findChromium() {
  if (process.env.CHROMIUM_BIN) return process.env.CHROMIUM_BIN;
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .concat(
      "/Applications/Chromium.app/Contents/MacOS/Chromium",
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    )
    .find(existsSync);
  if (!found)
    throw new Error("No Chromium on PATH: install it, or set CHROMIUM_BIN to a Chrome or Chromium.");
  return found;
}

export default defineConfig({
  testDir: "tests",
  globalSetup: "./tests/support/startServer.ts",
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    // startServer sets this before the workers read the file.
    baseURL: process.env.FEEDLINE_TEST_URL,
    launchOptions: { executablePath: findChromium() },
    screenshot: "only-on-failure",
  },
});
