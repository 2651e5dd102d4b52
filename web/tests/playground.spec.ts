import { expect, type Page } from "@playwright/test";
import { test } from "./support/browser";
import { User } from "./support/feedline";

const result = (page: Page) => page.getByRole("region", { name: "Result Window" });

async function runTab(page: Page, name: string) {
  await page.getByRole("button", { name, exact: true }).click();
  // GraphiQL takes a moment to parse the new tab, and then stores its operation's name.
  await page.waitForFunction(
    (name) => (localStorage.getItem("graphiql:operationName") ?? "Latest") === name,
    name,
  );
  await page.getByRole("button", { name: /^Execute query/ }).click();
}

// The fixture cuts off every other host, and fails the test if the page asks for one.
test("every example of the playground runs with no network", async ({ page }) => {
  await page.goto("/playground");
  for (const [name, reply] of [
    ["Latest", '"posts"'],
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
  await page.goto("/playground/");
  await runTab(page, "Feed");
  await expect(result(page)).toContainText("UNAUTHENTICATED");
  await page.getByRole("button", { name: "Sign in as demo" }).click();
  await expect(page.getByLabel("Authorization: Bearer")).not.toBeEmpty();
  await runTab(page, "Feed");
  await expect(result(page)).toContainText('"minTime"');
});

test("a pasted token reaches the playground's subscription", async ({ page }) => {
  const user = await User.create("Ada");
  await page.goto("/playground");
  await page.getByLabel("Authorization: Bearer").fill(user.token);
  await runTab(page, "Live");
  // The protocol does not say when a subscription has begun, so publish until one is heard.
  await expect(async () => {
    await user.publish("Live", "Heard live");
    await expect(result(page)).toContainText("Heard live", { timeout: 1000 });
  }).toPass();
});
