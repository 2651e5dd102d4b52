import { expect } from "@playwright/test";
import { randomUUID } from "node:crypto";
import { button, link, test } from "./support/browser";
import { origin, post, run, User } from "./support/feedline";

test("one click signs in as the demo user, and signing out leaves nothing of them", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("button", { name: "Try it as the demo user" }).click();
  await expect(page.getByRole("heading", { name: "Your feed" })).toBeVisible();
  await expect(page.getByRole("article").first()).toBeVisible();
  const token = await page.evaluate(() => localStorage.getItem("feedline.token") ?? "");

  await page.getByLabel("Text").fill("A private thought");

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("link", { name: "Create an account" }).click();
  await expect
    .poll(async () => (await post({ query: "{ viewer { id } }" }, token)).errors?.[0]?.extensions?.code)
    .toBe("UNAUTHENTICATED");

  // The feed is read from the cache first, so a cache that survived would show the demo user's.
  await page.getByLabel("Handle").fill(randomUUID());
  await page.getByLabel("Password").fill("a long password");
  await page.getByRole("button", { name: "Sign up" }).click();
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  await expect(page.getByLabel("Text")).toHaveValue("");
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

test("a revoked token gives way to the public pages, and its draft waits for the same user", async ({
  page,
}) => {
  const { signIn } = await run<{ signIn: { token: string } }>(
    `mutation { signIn(handle: "demo", password: "feedline-demo") { token } }`,
  );
  await page.goto("/questions");
  await page.evaluate((token) => localStorage.setItem("feedline.token", token), signIn.token);
  await page.goto("/");
  await expect(link(page, "Your profile")).toBeVisible();
  await page.getByLabel("Text").fill("Half a thought");
  await run("mutation { signOut { revoked } }", {}, signIn.token);
  await page.reload();
  await expect(page.getByRole("link", { name: "Sign in" })).toBeVisible();
  await expect(page.getByRole("article").first()).toBeVisible();
  await button(page, "Try it as the demo user").click();
  await expect(page.getByLabel("Text")).toHaveValue("Half a thought");
});

test("a visitor who presses Follow is back on that profile after signing in or up", async ({ page }) => {
  const bob = await User.create("Bob");
  const follow = page
    .getByRole("region", { name: "Profile" })
    .getByRole("button", { name: /^Follow(ing)?$/ });
  await page.goto(`/users/${bob.id}`);
  await follow.click();
  await button(page, "Try it as the demo user").click();
  await expect(page).toHaveURL(`/users/${bob.id}`);

  await button(page, "Sign out").click();
  await follow.click();
  await link(page, "Create an account").click();
  await page.reload();
  await page.getByLabel("Handle").fill(randomUUID());
  await page.getByLabel("Password").fill("a long password");
  await button(page, "Sign up").click();
  await follow.click();
  await expect(follow).toHaveText("Following");
  await expect(page).toHaveURL(`/users/${bob.id}`);
});

test("a user edits their profile, and a refusal loses nothing", async ({ page }) => {
  const user = await User.create("Ada");
  await user.publish("A blog");
  await user.open(page, `/users/${user.id}`);
  await link(page, "Edit profile").click();
  await page.getByLabel("Name").fill("Ada Lovelace");
  await page.getByLabel("About you").fill("I write notes.");
  await page.getByLabel("Address of your picture").fill(`${origin}/ada.png`);
  await page.getByLabel("Handle").fill("demo");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText(/handle/i);

  await page.getByLabel("Handle").fill(user.externalId);
  await button(page, "Save").click();
  const profile = page.getByRole("region", { name: "Profile" });
  await expect(profile).toContainText(`Ada Lovelace@${user.externalId}`);
  await expect(profile).toContainText("I write notes.");
  await expect(profile.locator("img")).toHaveAttribute("src", `${origin}/ada.png`);
  await expect(page.getByRole("article")).toContainText("Ada Lovelace");
});
