import { expect, type Page } from "@playwright/test";
import { button, intercept, link, test, titles } from "./support/browser";
import { run, User } from "./support/feedline";

const notice = (page: Page) => page.getByText("No connection to the server");

test("a stopped server is announced, and the page recovers by itself when it is back", async ({
  page,
  ownServer,
}) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob"), ownServer.start()]);
  await ada.follow(bob);
  const before = await bob.publish("Before");
  await ada.open(page, "/", ownServer.origin);
  await expect(titles(page)).toHaveText(["Before"]);
  await bob.publish("Heard live");
  await expect(button(page, "Show 1 new post")).toBeVisible();

  await ownServer.stop();
  await expect(notice(page)).toBeVisible();
  const [main, bar] = [await page.getByRole("main").boundingBox(), await notice(page).boundingBox()];
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  const scrolled = await page.evaluate(() => scrollY);
  expect(
    main && bar && main.y + main.height - scrolled - bar.y,
    "the notice covers nothing at the end",
  ).toBeLessThan(1);
  await link(page, "Before").click();
  await expect(page.getByRole("alert")).toContainText("could not be reached");
  await bob.follow(ada);
  await bob.publish("While away");
  await bob.sendLate(before.id);

  await ownServer.start();
  await expect(page.getByText("No comments yet")).toBeVisible();
  await expect(link(page, "Notifications, 1 unread")).toBeVisible();
  await expect(notice(page).or(page.getByRole("alert"))).toHaveCount(0);
  await page.goBack();
  await bob.publish("After");
  await page.getByRole("button", { name: /^Show [34] new posts/ }).click(); // The late one may be shown already.
  await expect(titles(page)).toHaveText(["After", "While away", "Heard live", "Late", "Before"]);
});

test("back online, an empty feed has its post and the bell its follower", async ({ page, context }) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  await ada.follow(bob);
  // No live event reaches this page.
  await page.routeWebSocket("/graphql", () => undefined);
  await ada.open(page, "/");
  await expect(page.getByText("Nothing here yet")).toBeVisible();

  await context.setOffline(true);
  await expect(notice(page)).toBeVisible();
  await bob.publish("Meanwhile");
  await bob.follow(ada);
  await context.setOffline(false);
  await expect(titles(page)).toHaveText(["Meanwhile"]);
  await expect(notice(page)).toBeHidden();
  await link(page, "Notifications, 1 unread").click();
  await expect(button(page, "Mark all read")).toBeEnabled();
});

test("a like that failed says so until the server is back", async ({ page }) => {
  const user = await User.create("Ada");
  await user.publish("A blog");
  await user.open(page, "/");
  await intercept(page, "Like", (route) => route.abort());
  const mend = await intercept(page, "Ping", (route) => route.abort());
  await button(page, "Like, 0 likes").click();
  await expect(page.getByRole("alert")).toContainText("could not be reached");
  mend();
  await expect(notice(page).or(page.getByRole("alert"))).toHaveCount(0);
});

test("pressing again after a lost reply makes one post, and one comment", async ({ page }) => {
  const user = await User.create("Ada");
  async function pressTwice(name: string, operation: string) {
    const mend = await intercept(page, operation, (route) => route.fetch().then(() => route.abort()));
    await button(page, name).click();
    await expect(page.getByRole("alert")).toContainText("could not be reached");
    mend();
    await button(page, name).click();
  }

  await user.open(page, "/");
  await page.getByLabel("Title").fill("Once");
  await pressTwice("Publish", "PublishBlog");
  await expect(page.getByLabel("Title")).toHaveValue("");
  await link(page, "Once").click();
  await page.getByLabel("Your comment").fill("Once too");
  await pressTwice("Comment", "AddComment");
  await expect(page.getByLabel("Your comment")).toHaveValue("");
  expect(await run("{ viewer { posts { nodes { __typename } } } }", {}, user.token)).toEqual({
    viewer: { posts: { nodes: [{ __typename: "Comment" }, { __typename: "Blog" }] } },
  });
});

test("a publish or a sign-out that hangs gives a message within 15 seconds", async ({ page }) => {
  const user = await User.create("Ada");
  async function pressAndHang(name: string, operation: string) {
    let sent = false;
    await intercept(page, operation, () => (sent = true));
    await button(page, name).click();
    await expect.poll(() => sent).toBe(true);
    await page.clock.fastForward(15_000);
  }

  await page.clock.install();
  await user.open(page, "/");
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  await page.getByLabel("Title").fill("Stuck");
  await pressAndHang("Publish", "PublishBlog");
  await expect(page.getByRole("form").getByRole("alert")).toContainText("could not be reached");
  await expect(page.getByLabel("Title")).toHaveValue("Stuck");

  await pressAndHang("Sign out", "SignOut");
  await expect(link(page, "Sign in")).toBeVisible();
  await expect(page.getByRole("banner").getByRole("alert")).toContainText("did not confirm");
});
