import { expect } from "@playwright/test";
import { button, card, chooseAction, link, test, titles } from "./support/browser";
import { User } from "./support/feedline";

test("replies nest below their comment, and their notification opens the thread", async ({ page }) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  const blog = await ada.publish("A blog");
  await bob.act(`addComment(input: { subjectId: "${blog.id}", content: "Why?" })`);
  const cards = page.getByRole("article");
  await ada.open(page, `/posts/${blog.id}`);
  await button(page, "Reply").click();
  await expect(page.getByLabel("Your reply to Bob")).toBeFocused();
  await page.keyboard.type("Because");
  await page.locator("form").getByRole("button", { name: "Reply" }).click();
  await expect(cards).toHaveText([/A blog/, /Why\?.*1 reply/, /Because/]);
  await expect(page.locator(".replies article")).toHaveText([/Because/]);

  // There is one box, which moves to the comment that it answers, and each keeps its own draft.
  await expect(button(card(page, "Why?"), "Reply")).toBeFocused();
  await page.keyboard.press("Enter");
  await page.keyboard.type("And also");
  await button(card(page, "Because"), "Reply").click();
  await expect(page.getByPlaceholder("Add a reply")).toHaveValue("");
  await expect(page.getByText("Replying to Ada")).toBeVisible();
  await button(card(page, "Why?"), "Reply").click();
  await expect(page.getByPlaceholder("Add a reply")).toHaveValue("And also");
  await link(page, "Bob").click();
  await page.goBack();
  await expect(cards).toHaveCount(3);
  await button(page, "1 reply").click();
  await expect(cards).toHaveCount(2);
  await link(page, "Home").click();
  await expect(cards.first()).toContainText("Replied to Bob on A blog");

  await bob.open(page, "/notifications");
  await page.getByRole("link", { name: /Ada replied/ }).click();
  await expect(cards).toHaveText([/Why\?/, /Because/]);
});

test("a mention is a link and notifies, and an edit changes whom a post mentions", async ({ page }) => {
  const [ada, bob, cy] = await Promise.all([User.create("Ada"), User.create("Bob"), User.create("Cy")]);
  const [bobs, cys] = await Promise.all([bob.takeHandle(), cy.takeHandle()]);
  const text = `Ask @no-such-user, me@${cys} or @${bobs.toUpperCase()}.`;
  const shown = page.locator("article .text");
  await ada.open(page, "/");
  await page.getByLabel("Title").fill("Hello");
  await page.getByLabel("Text").fill(text);
  await button(page, "Publish").click();
  await expect(shown).toHaveText([text]);
  await expect(shown.getByRole("link")).toHaveAttribute("href", `/users/${bob.id}`);

  await chooseAction(card(page, "Hello"), "Edit");
  await page.getByRole("form", { name: "Edit post" }).getByLabel("Text").fill(`Ask @${cys}`);
  await button(page, "Save").click();
  await expect(shown.getByRole("link")).toHaveAttribute("href", `/users/${cy.id}`);

  await cy.open(page, "/notifications");
  await page.getByRole("link", { name: /Ada mentioned you/ }).click();
  await expect(shown).toHaveText([`Ask @${cys}`]);
});

test("a repost reaches a follower's feed live, notifies, and can be undone", async ({ page }) => {
  const [ada, bob, cy] = await Promise.all([User.create("Ada"), User.create("Bob"), User.create("Cy")]);
  const blog = await cy.publish("By Cy");
  await bob.publish("By Bob");
  await ada.follow(bob);
  const cards = page.getByRole("article");
  await ada.open(page, "/");
  await expect(titles(page)).toHaveText(["By Bob"]);
  await bob.act(`repost(postId: "${blog.id}")`);
  await button(page, "Show 1 new post").click();
  await expect(cards).toHaveText([/^Reposted by Bob.*By Cy/, /By Bob/]);

  // The feed is fetched again from the repost's time, not from that of the older post.
  await button(page, "Repost, 1 repost").click();
  await expect(button(page, "Repost, 2 reposts")).toHaveAttribute("aria-pressed", "true");
  await link(page, "Your profile").click();
  await expect(cards).toHaveText([/^Reposted by Ada.*By Cy/]);
  await button(page, "Repost, 2 reposts").click();
  await expect(page.getByText("No posts yet")).toBeVisible();
  await bob.act(`like(postId: "${blog.id}")`);
  await page.goBack();
  await expect(button(page, "Like, 1 like")).toBeVisible();
  await expect(titles(page)).toHaveText(["By Cy", "By Bob"]);

  await cy.open(page, "/notifications");
  await page.getByRole("link", { name: /Bob reposted/ }).click();
  await expect(page).toHaveURL(`/posts/${blog.id}`);
});

test("a post that its author reposts is on their profile twice", async ({ page }) => {
  const user = await User.create("Ada");
  const ids = await user.publishMany(21);
  await user.act(`repost(postId: "${ids[20]}")`);
  await user.open(page, `/users/${user.id}`);
  await titles(page).nth(19).scrollIntoViewIfNeeded();
  await expect(link(page, "Post 0")).toHaveCount(2);
});
