import { expect } from "@playwright/test";
import { agree, button, card, intercept, link, test, titles } from "./support/browser";
import { User } from "./support/feedline";

test("a follow changes the counts with no reload, and rings the other user's bell", async ({
  page,
  browser,
}) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  await bob.publish("By Bob");
  const bobsPage = await browser.newPage();
  const subscribed = bobsPage
    .waitForEvent("websocket")
    .then((socket) =>
      socket.waitForEvent("framesent", (frame) => frame.payload.includes("NotificationReceived")),
    );
  await bob.open(bobsPage, "/notifications");
  await subscribed;
  await expect(bobsPage.getByRole("link", { name: "Notifications, 0 unread" })).toBeVisible();

  await ada.open(page, `/users/${bob.id}/followers`);
  const profile = page.getByRole("region", { name: "Profile" });
  await expect(profile).toContainText("0 followers");
  await page.getByRole("link", { name: "Home" }).click();
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  await page.goBack();
  await expect(page.getByText("No followers yet")).toBeVisible();

  let reloads = 0;
  page.on("load", () => reloads++);
  await profile.getByRole("button", { name: "Follow" }).click();
  await expect(profile).toContainText("1 follower ·");
  await expect(page.getByRole("article")).toContainText([/Ada @.*0 followers · 1 following/]);
  await page.getByRole("link", { name: "Home" }).click();
  await expect(titles(page)).toHaveText(["By Bob"]);
  expect(reloads).toBe(0);

  await expect(bobsPage.getByRole("link", { name: "Notifications, 1 unread" })).toBeVisible();
  await expect(bobsPage.getByText("Ada followed you")).toBeVisible();
  await bobsPage.getByRole("button", { name: "Mark all read" }).click();
  await expect(bobsPage.getByRole("link", { name: "Notifications, 0 unread" })).toBeVisible();
  await bobsPage.close();
});

test("the follow button changes before the reply, and changes back at a refusal", async ({ page }) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  await ada.open(page, `/users/${bob.id}`);
  await expect(page.getByText("No posts yet")).toBeVisible();
  await expect(page.getByRole("link", { name: "Your profile" })).toBeVisible();

  await bob.act(`block(userId: "${ada.id}")`);
  const held: (() => Promise<void>)[] = [];
  await intercept(page, "Follow", (route) => held.push(() => route.continue()));
  const profile = page.getByRole("region", { name: "Profile" });
  await profile.getByRole("button", { name: "Follow" }).click();
  await expect(profile.getByRole("button", { name: "Follow" })).toHaveText("Following");
  await expect(profile).toContainText("1 follower ·");

  await expect.poll(() => held.length).toBe(1);
  await held[0]?.();
  await expect(profile.getByRole("alert")).toContainText(/block/i);
  await expect(profile.getByRole("button", { name: "Follow" })).toHaveText("Follow");
  await expect(profile).toContainText("0 followers");

  await page.reload();
  await expect(page.getByText("You cannot follow this account")).toBeVisible();
  await expect(button(profile, "Follow")).toBeHidden();
});

test("a question lists its followers, and a profile what it follows of each kind", async ({ page }) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  const question = await bob.ask("Why?");
  await ada.follow(bob);
  await ada.open(page, `/posts/${question.id}`);
  await expect(page.getByRole("link", { name: "Your profile" })).toBeVisible();
  await page.getByRole("button", { name: "Followers" }).click();
  await page.getByRole("button", { name: "Follow", exact: true }).click();
  await expect(page.getByRole("article")).toContainText(["1 follower", "Ada"]);

  await page.getByRole("link", { name: "Your profile" }).click();
  await page.getByRole("link", { name: "Following" }).click();
  await expect(page.getByRole("article")).toHaveText([/Bob.*1 follower/]);
  await page.getByRole("button", { name: "Questions" }).click();
  await expect(page.getByRole("article")).toHaveText([/Why\?/]);
});

test("muting hides a user's posts until it is undone, and blocking ends the follow", async ({ page }) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  await bob.publish("By Bob");
  await ada.follow(bob);
  // With the demo's questions, these fill the first page of the list of questions.
  const cy = await User.create("Cy");
  for (let i = 0; i < 10; i++) await cy.ask("By Cy");
  const [handle, own] = [await bob.takeHandle(), await ada.ask("By Ada")];
  await bob.ask(`Asked by ${handle}`);
  const comment = (content: string) => `addComment(input: { subjectId: "${own.id}", content: "${content}" })`;
  await bob.act(comment("Rude"));
  await ada.act(comment("Polite"));
  await ada.open(page, "/");
  await link(page, "Bob").first().click();
  await button(page, "Mute").click();
  const profile = page.getByRole("region", { name: "Profile" });
  await expect(profile).toContainText("Muted");
  await page.goBack();
  await expect(page.getByRole("article")).toHaveText([/Polite/, /By Ada/]);
  await link(page, "By Ada").first().click();
  await expect(page.getByRole("article")).toHaveText([/By Ada/, /Polite/]);
  await link(page, "Questions").click();
  await expect(titles(page)).toHaveCount(20);
  await expect(card(page, handle)).toHaveCount(0);

  await page.goto("/settings?show=muted");
  await expect(page.getByRole("article")).toContainText([`Bob @${handle}`]);
  await button(page, "Unmute").click();
  await expect(page.getByText("Nobody.")).toBeVisible();
  await link(page, "Home").click();
  await expect(card(page, "By Bob")).toBeVisible();

  await link(page, "Bob").first().click();
  await button(page, "Block").click();
  await agree(page, "Block");
  await expect(profile).toContainText(/Blocked.*0 followers/);
  await link(page, "Home").click();
  await page.getByLabel("Text").fill(`Hi @${handle} and @demo`);
  await button(page, "Publish").click();
  await expect(page.getByRole("alert")).toContainText(`You cannot mention @${handle},`);
  await page.goto("/settings");
  await button(page, "Blocked").click();
  await button(page, "Unblock").click();
  await expect(page.getByText("Nobody.")).toBeVisible();
});
