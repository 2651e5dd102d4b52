import { expect } from "@playwright/test";
import { randomUUID } from "node:crypto";
import { button, card, expectNoOverflow, link, replyTo, test, titles } from "./support/browser";
import { User } from "./support/feedline";

test("a reader shapes their home by a follow's options and a label, and searches posts", async ({
  page,
  phone,
}) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  const word = `w${randomUUID().slice(0, 8)}`;
  const plain = await bob.publish("Plain");
  await bob.act(`addComment(input: { subjectId: "${plain.id}", content: "An aside" })`);
  await ada.follow(bob);
  await Promise.all([ada.open(phone, `/users/${bob.id}`), bob.open(page, "/")]);

  await button(phone, "Follow options").click();
  for (const option of ["Show their comments", "Get notified of each post"])
    await Promise.all([replyTo(phone, "SetFollowOptions"), phone.getByLabel(option).press("Space")]);
  await expectNoOverflow(phone);
  await link(phone, "Home").click();
  await expect(phone.getByRole("article")).toHaveText([/Plain/]);
  await link(phone, "tip").click();
  await expect(phone.getByText("No post in your feed has the label “tip”")).toBeVisible();

  await page.getByLabel("Title").fill("Labelled");
  await page.getByLabel("Text").fill(`Café ${word}`);
  await page.getByText("Options").click();
  await page.getByLabel("Labels").fill("tip, run,");
  await bob.publish("Not labelled");
  await button(page, "Publish").click();
  await button(phone, "Show 1 new post").click();
  await expect(titles(phone)).toHaveText(["Labelled"]);
  await link(phone, "run").click();
  await expect(phone).toHaveTitle("Labelled run · Feedline");
  await expect(titles(phone)).toHaveText(["Labelled"]);
  await link(phone, "Notifications, 1 unread").click();
  await phone.locator(".notification", { hasText: "Labelled" }).click();
  await expect(phone.getByText("No comments yet")).toBeVisible();

  await link(phone, "Search").click();
  await phone.getByRole("searchbox").fill(`${word} cafe`);
  await expect(async () => {
    await phone.getByRole("searchbox").press("Enter"); // A job indexes the post.
    await expect(titles(phone)).toHaveText(["Labelled"], { timeout: 1000 });
  }).toPass();
  await expectNoOverflow(phone);
});

test("For you says who liked a post, keeps its order on going back, and drops what is not of interest", async ({
  page,
}) => {
  const [ada, bob, cy] = await Promise.all([User.create("Ada"), User.create("Bob"), User.create("Cy")]);
  const [dull, good] = [await cy.publish("Dull"), await cy.publish("Good")];
  await ada.follow(bob);
  await bob.act(`like(postId: "${dull.id}")`, `like(postId: "${good.id}")`);
  await ada.open(page, "/");
  await link(page, "For you").click();
  await expect(card(page, "Liked by Bob").getByRole("heading")).toHaveText(["Good", "Dull"]);

  await button(card(page, "Dull"), "Not interested").click();
  await expect(link(page, "Dull")).toBeHidden();
  const order = await titles(page).allTextContents();
  await link(page, "Good").click();
  await Promise.all([replyTo(page, "Like"), button(page, "Like, 1 like").click()]);
  await page.goBack();
  await expect(link(page, "Good")).toBeFocused();
  expect((await titles(page).allTextContents()).slice(0, order.length)).toEqual(order);

  // A new visit ranks afresh, without what is liked or dismissed.
  await link(page, "For you").click();
  await expect(card(page, "Liked by Bob")).toHaveCount(0);
  await expect(titles(page).first()).toBeVisible();
});
