import { expect } from "@playwright/test";
import { randomUUID } from "node:crypto";
import { test } from "./support/browser";
import { post, run } from "./support/feedline";

test("one click signs in as the demo user, and signing out leaves nothing of them", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("button", { name: "Try it as the demo user" }).click();
  await expect(page.getByRole("heading", { name: "Your feed" })).toBeVisible();
  await expect(page.getByRole("article").first()).toBeVisible();
  const token = await page.evaluate(() => localStorage.getItem("feedline.token") ?? "");

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("link", { name: "Create an account" }).click();
  const { errors } = await post({ query: "{ viewer { id } }" }, token);
  expect(errors?.[0]?.extensions?.code).toBe("UNAUTHENTICATED");

  // The feed is read from the cache first, so a cache that survived would show the demo user's.
  await page.getByLabel("Handle").fill(randomUUID());
  await page.getByLabel("Password").fill("a long password");
  await page.getByRole("button", { name: "Sign up" }).click();
  await expect(page.getByText("Nothing here yet")).toBeVisible();
});

test("signing in works by keyboard, and says what was wrong", async ({ page }) => {
  await page.goto("/sign-in");
  await expect(page.getByLabel("Handle")).toBeFocused();
  await page.keyboard.type("demo");
  await page.keyboard.press("Tab");
  await page.keyboard.type("feedline-dem");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/password/);
  await page.keyboard.type("o");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Your feed" })).toBeVisible();
});

test("a revoked token gives way to the public pages", async ({ page }) => {
  const { signIn } = await run<{ signIn: { token: string } }>(
    `mutation { signIn(handle: "demo", password: "feedline-demo") { token } }`,
  );
  await run("mutation { signOut { revoked } }", {}, signIn.token);
  await page.goto("/questions");
  await page.evaluate((token) => localStorage.setItem("feedline.token", token), signIn.token);
  await page.goto("/");
  await expect(page.getByRole("link", { name: "Sign in" })).toBeVisible();
  await expect(page.getByRole("article").first()).toBeVisible();
});
