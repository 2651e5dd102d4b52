import { expect, type Page } from "@playwright/test";
import { resolve } from "node:path";
import { button, test } from "./support/browser";
import { feedline, User } from "./support/feedline";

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

/** Runs the tabs from left to right, as a new account. */
async function runInOrder(page: Page) {
  const owner = page.getByRole("status");
  const before = await owner.innerText();
  await runTab(page, "SignUp");
  await expect(owner.filter({ hasNotText: before })).toContainText("Signed in as @newcomer-");
  const handle = (await owner.innerText()).replace("Signed in as @", "");
  for (const [name, reply] of [
    ["SignIn", new RegExp(`"signIn".*"${handle}"`)],
    ["Follow", '"changed": true'],
    ["Feed", '"excerpt"'],
    ["Publish", '"publishBlog"'],
    ["Edit", '"title": "Hello again"'],
    ["Discuss", '"repostCount": 1'],
    ["Discover", /"searchUsers".*"handle"/],
    ["Mute", '"viewerHasMuted": true'],
    ["Block", '"viewerHasBlocked": true'],
    ["Private", '"isPrivate": true'],
    ["Filter", /"recipes".*"recipe".*"timeline"/],
  ] as const) {
    await runTab(page, name);
    await expect(result(page)).toContainText(reply);
    await expect(result(page)).not.toContainText('"errors"');
  }
  await expect(owner).toHaveText(`Signed in as @${handle}`);
}

/** Runs the Live tab as a new user, until it has shown an event. */
async function hearLive(page: Page) {
  const user = await User.create("Ada");
  await page.getByLabel("Authorization: Bearer").fill(user.token);
  await runTab(page, "Live");
  await expect(result(page)).toContainText("run the Publish tab");
  // The protocol does not say when a subscription has begun, so publish until one is heard.
  await expect(async () => {
    await user.publish("Live", "Heard live");
    await expect(result(page)).toContainText("Heard live", { timeout: 1000 });
  }).toPass();
}

// The fixture cuts off every other host, and fails the test if the page asks for one.
test("the playground's tabs run in order, twice, with no network", async ({ page }) => {
  await open(page, "/playground");
  await runInOrder(page);
  await runInOrder(page);
  await page.getByLabel("Authorization: Bearer").fill(await feedline("token", "--service"));
  await runTab(page, "Sync");
  await expect(result(page)).toContainText(/("changed": true.*){3}/);
  await runTab(page, "ExplainRanking");
  await expect(result(page)).toContainText(/"score".*"variables"/);
  await page.getByRole("button", { name: "Show Documentation Explorer" }).click();
  await expect(page.getByRole("region", { name: "Documentation Explorer" })).toContainText("FeedConnection");
});

test("one click gives the playground the demo user's token", async ({ page }) => {
  await open(page, "/playground/");
  await runTab(page, "Feed");
  await expect(result(page)).toContainText("UNAUTHENTICATED");
  await page.getByRole("button", { name: "Sign in as demo" }).click();
  await expect(page.getByLabel("Authorization: Bearer")).not.toBeEmpty();
  await expect(page.getByText("Signed in as @demo")).toBeVisible();
  await runTab(page, "Feed");
  await expect(result(page)).toContainText('"minTime"');
});

test("a pasted token reaches the playground's subscription, which says when it drops", async ({
  page,
  ownServer,
}) => {
  await ownServer.start();
  await open(page, `${ownServer.origin}/playground`);
  await hearLive(page);
  await ownServer.stop();
  await expect(result(page)).toContainText("The connection to the server was lost");
});

test("on a phone, the playground has room for variables", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await open(page, "/playground");
  const variables = page.getByRole("region", { name: "Variables" });
  await expect(variables).toBeInViewport({ ratio: 1 });
  expect((await variables.boundingBox())?.height).toBeGreaterThan(70);
});

test("the playground of a binary built without Node.js works the same", async ({ page, ownServer }) => {
  // The page checks each file's hash, so these are the very files that the CDN would give.
  const packages: Record<string, string> = {
    "graphiql@4.1.2": "graphiql",
    "react@18.2.0": "react-18",
    "react-dom@18.2.0": "react-dom-18",
  };
  const served: string[] = [];
  await page.route("https://cdn.jsdelivr.net/npm/**", (route) => {
    const [, , name = "", ...file] = new URL(route.request().url()).pathname.split("/");
    served.push(name);
    const path = resolve(import.meta.dirname, "../node_modules", packages[name] ?? name, ...file);
    return route.fulfill({ path, headers: { "Access-Control-Allow-Origin": "*" } });
  });
  // `make test-web` builds it.
  await ownServer.start(`${process.env.FEEDLINE_BIN ?? ""}-without-pages`);
  await open(page, ownServer.origin);
  expect(served).toEqual(expect.arrayContaining(Object.keys(packages)));
  await runInOrder(page);
  await button(page, "Clear").click();
  await expect(page.getByText("Not signed in")).toBeVisible();
  await hearLive(page);
});
