import { expect, type Page } from "@playwright/test";
import { test } from "./support/browser";
import { User } from "./support/feedline";

const result = (page: Page) => page.getByRole("region", { name: "Result Window" });

/** Opens the playground and runs its first tab. The editors load late, and until then clicks do nothing. */
async function open(page: Page, path: string) {
  await page.goto(path);
  await expect(async () => {
    await page.getByRole("button", { name: /^Execute query/ }).click();
    await expect(result(page)).toContainText('"posts"', { timeout: 2000 });
  }).toPass();
}

async function runTab(page: Page, name: string) {
  await page.getByRole("button", { name, exact: true }).click();
  // GraphiQL takes a moment to parse the new tab, and then stores its operation's name.
  await page.waitForFunction((name) => localStorage.getItem("graphiql:operationName") === name, name);
  await page.getByRole("button", { name: /^Execute query/ }).click();
}

// The fixture cuts off every other host, and fails the test if the page asks for one.
test("every example of the playground runs with no network", async ({ page }) => {
  await open(page, "/playground");
  for (const [name, reply] of [
    ["SignUp", '"newcomer"'],
    ["Follow", '"viewerIsFollowing": true'],
    ["Publish", '"publishBlog"'],
    ["SignIn", '"demo"'],
    ["Feed", '"minTime"'],
  ] as const) {
    await runTab(page, name);
    await expect(result(page)).toContainText(reply);
    await expect(result(page)).not.toContainText('"errors"');
  }
  await page.getByRole("button", { name: "Show Documentation Explorer" }).click();
  await expect(page.getByRole("region", { name: "Documentation Explorer" })).toContainText("FeedConnection");
});

test("one click gives the playground the demo user's token", async ({ page }) => {
  await open(page, "/playground/");
  await runTab(page, "Feed");
  await expect(result(page)).toContainText("UNAUTHENTICATED");
  await page.getByRole("button", { name: "Sign in as demo" }).click();
  await expect(page.getByLabel("Authorization: Bearer")).not.toBeEmpty();
  await runTab(page, "Feed");
  await expect(result(page)).toContainText('"minTime"');
});

test("a pasted token reaches the playground's subscription", async ({ page }) => {
  const user = await User.create("Ada");
  await open(page, "/playground");
  await page.getByLabel("Authorization: Bearer").fill(user.token);
  await runTab(page, "Live");
  // The protocol does not say when a subscription has begun, so publish until one is heard.
  await expect(async () => {
    await user.publish("Live", "Heard live");
    await expect(result(page)).toContainText("Heard live", { timeout: 1000 });
  }).toPass();
});
