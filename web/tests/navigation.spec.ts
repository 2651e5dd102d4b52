import { expect, type Locator } from "@playwright/test";
import { randomUUID } from "node:crypto";
import { button, expectNoOverflow, link, replyTo, scrollToEntry, test, titles } from "./support/browser";
import { User } from "./support/feedline";

const top = async (element: Locator) => (await element.boundingBox())?.y ?? NaN;

async function expectTop(element: Locator, want: number) {
  await expect.poll(async () => Math.abs((await top(element)) - want)).toBeLessThan(2);
}

test("Back finds the same place deep in the feed, with fresh cards, after a comment and a follow", async ({
  page,
}) => {
  const [reader, author, other] = await Promise.all([
    User.create("Reader"),
    User.create("Author"),
    User.create("Other"),
  ]);
  const ids = await author.publishMany(130);
  await other.publish("By the other");
  await other.act(`addComment(input: { subjectId: "${ids[110]}", content: "Hello" })`);
  await reader.follow(author);
  await reader.open(page, "/");
  await scrollToEntry(page, 110);
  const opened = titles(page).getByRole("link", { name: "Post 19", exact: true });
  const place = await top(opened);

  await opened.click();
  await page.getByLabel("Your comment").fill("Mine");
  await button(page, "Comment").click();
  await expect(link(page, "2 comments")).toBeVisible();
  await link(page, "Other").click();
  await button(page, "Follow").click();
  await expect(page.getByRole("region", { name: "Profile" })).toContainText("1 follower");
  await author.act(`deletePost(id: "${ids[50]}")`, `like(postId: "${ids[111]}")`);
  await page.goBack();
  await page.goBack();

  await expect(button(page, "Like, 1 like")).toBeInViewport();
  await expect(link(page, "Post 79")).toHaveCount(0);
  await expectTop(opened, place);
  await expect(opened).toBeFocused();

  // By keyboard, with nothing done on the post's page, and then with a reload there that empties the cache.
  for (const reload of [false, true]) {
    await page.keyboard.press("Enter");
    await expect(page.getByLabel("Your comment")).toBeVisible();
    if (reload) await page.reload();
    await expect(page.getByText("Mine")).toBeVisible();
    if (!reload) await expect(page.getByRole("main")).toBeFocused();
    await page.goBack();
    await expect(opened).toBeFocused();
    await expectTop(opened, place);
    if (reload) break;
    await author.publish("News");
    // Neither the reader's own comment nor what the follow brings in is news.
    await expect(button(page, "Show 1 new post")).toBeVisible();
  }
  await page.keyboard.press("Tab");
  await expect(page.locator(":focus")).toBeInViewport();
  await expectTop(opened, place);
  await link(page, "Home").click();
  await expect(page.getByRole("article").first()).toContainText("News");
  await expect(page.getByRole("article").first()).toBeInViewport();
});

test("Back finds the same filter, tab and place, and a long list never collapses", async ({ page }) => {
  const user = await User.create("Ada");
  await user.publishMany(50);
  await user.follow(await user.ask("Why?"));
  await user.open(page, "/");

  for (const choose of [button(page, "Blogs"), link(page, "Your profile")]) {
    await choose.click();
    await expect(titles(page)).toHaveCount(20);
    await scrollToEntry(page, 45);
    const opened = titles(page).nth(45).getByRole("link");
    const [place, shown] = [await top(opened), await titles(page).allTextContents()];
    await opened.click();
    await expect(page.getByText("No comments yet")).toBeVisible();
    // The author's profile is the second of these lists, so this comes to it again by a link.
    const fetched = replyTo(page, "UserPosts");
    await link(page, "Ada").click();
    await (await fetched).finished();
    await page.goBack();
    const edited = randomUUID();
    await user.act(`editPost(input: { id: "${page.url().split("/").at(-1) ?? ""}", content: "${edited}" })`);
    await page.goBack();
    expect(await titles(page).allTextContents()).toEqual(shown);
    await expect(page.getByRole("article").nth(45)).toContainText(edited);
    expect(await titles(page).allTextContents()).toEqual(shown);
    await expectTop(opened, place);
  }

  await link(page, "Following").click();
  await button(page, "Questions").click();
  await link(page, "Why?").click();
  await page.goBack();
  await expect(button(page, "Questions")).toHaveAttribute("aria-pressed", "true");
  await expect(titles(page)).toHaveText(["Why?"]);
});

test("pressing Home, and returning to the browser's tab, show what others have done", async ({ page }) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  const [deleted, kept] = await bob.publishMany(2);
  await ada.follow(bob);
  await ada.open(page, "/");
  await expect(titles(page)).toHaveCount(2);
  await bob.act(`deletePost(id: "${deleted}")`, `like(postId: "${kept}")`);
  await link(page, "Home").click();
  await expect(titles(page)).toHaveText(["Post 0"]);
  await expect(button(page, "Like, 1 like")).toBeVisible();

  await link(page, "Bob").click();
  await link(page, "Followers").click();
  const profile = page.getByRole("region", { name: "Profile" });
  await expect(page.getByRole("article")).toHaveText([/Ada/]);
  await (await User.create("Cy")).follow(bob);
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await expect(page.getByRole("article")).toHaveText([/Cy/, /Ada/]);
  await expect(profile).toContainText("2 followers");

  await link(page, "Posts").click();
  await (await User.create("Di")).follow(bob);
  await link(page, "Followers").click();
  await expect(page.getByRole("article")).toHaveText([/Di/, /Cy/, /Ada/]);
  await expect(profile).toContainText("3 followers");
});

test("an empty feed or filter shows what was posted while the user was on another page", async ({ page }) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  await ada.follow(bob);
  await ada.open(page, "/");
  for (const [filter, post] of [
    ["All", () => bob.publish("All")],
    ["Questions", () => bob.ask("Questions")],
  ] as const) {
    await button(page, filter).click();
    await expect(page.getByText("Nothing here yet")).toBeVisible();
    await link(page, "Your profile").click();
    await post();
    await page.goBack();
    await expect(titles(page)).toHaveText([filter]);
  }
});

test("each page has a title and takes the focus, and a trailing slash does no harm", async ({ page }) => {
  const user = await User.create("Ada");
  await user.publish("A blog");
  await user.open(page, "/questions/");
  await expect(page).toHaveTitle("Latest questions · Feedline");
  for (const [name, title] of [
    ["Notifications, 0 unread", "Notifications"],
    ["Your profile", "Ada"],
    ["Edit profile", "Settings"],
    ["Home", "Your feed"],
    ["A blog", "A blog"],
  ] as const) {
    await link(page, name).press("Enter");
    await expect(page).toHaveTitle(`${title} · Feedline`);
    await expect(page.getByRole("main")).toBeFocused();
  }
});

test("nothing overflows on a phone with big text", async ({ page }) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  await ada.follow(bob);
  await bob.ask("Why?");
  await page.setViewportSize({ width: 340, height: 700 });
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Page.setFontSizes", { fontSizes: { standard: 32 } });
  for (const [path, last] of [
    ["/", "Why?"],
    [`/users/${bob.id}`, "Why?"],
    ["/settings", "Save"],
    ["/groups", "None yet"],
  ] as const) {
    await ada.open(page, path);
    await expect(page.getByText(last)).toBeVisible();
    await expect(link(page, "Your profile")).toBeVisible();
    await expect(page.locator("html")).toHaveCSS("font-size", "32px");
    await expect(button(page, "Sign out")).toBeInViewport({ ratio: 1 });
    await expectNoOverflow(page);
  }
});
