import { expect } from "@playwright/test";
import { button, card, chooseAction, expectNoOverflow, link, replyTo, test } from "./support/browser";
import { run, User } from "./support/feedline";

test("a post's options hold for its reader, who reacts to it and keeps it, while its author quiets it", async ({
  page,
  phone,
}) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  await bob.follow(ada);
  await ada.open(phone, "/");
  await phone.getByLabel("Text").fill("No title here");
  await phone.getByLabel("Who can see it").selectOption("Only you");
  await phone.getByText("Options").click();
  for (const topic of ["Kitchen", "Garden"]) {
    await phone.getByLabel("Topics", { exact: true }).fill(topic.slice(0, 3));
    await phone.keyboard.press("Enter"); // It must not publish.
    await button(phone, topic).click();
  }
  await phone.getByLabel("Who can comment").selectOption("Nobody");
  await phone.getByLabel("Disappears").selectOption("After a day");
  await expectNoOverflow(phone);
  await phone.reload();
  await button(phone, "Publish").click();
  const own = card(phone, "No title here");
  await expect(own).toContainText(/Kitchen.*Garden.*Only you.*Disappears in 24 hours/);
  await expect(own.getByRole("heading")).toHaveCount(0);

  await bob.open(page, "/");
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  await chooseAction(own, "Edit");
  await phone.getByRole("form", { name: "Edit post" }).getByLabel("Who can see it").selectOption("Followers");
  await button(phone, "Save").click();
  await expect(own).toContainText(/Kitchen.*Garden.*Followers only.*Disappears in 24 hours/);
  await expect(own.getByRole("heading")).toHaveCount(0);
  await chooseAction(own, "Mute thread");
  await expect(own).toContainText("Thread muted");

  await link(page, "Home").click();
  const post = card(page, "No title here");
  await button(post, "Reactions").press("Enter");
  await expect(button(post, "wow")).toBeVisible();
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(button(post, "Reactions")).toHaveText("😍");
  await expect(button(post, "Reactions")).toBeFocused();
  await expect(button(post, "Like, 1 like")).toHaveAttribute("aria-pressed", "true");
  await expect(post.getByRole("button", { name: /^Repost/ })).toBeHidden();
  await Promise.all([replyTo(page, "SetBookmark"), button(post, "Bookmark").click()]);
  await link(page, "Bookmarks").click();
  await expect(page).toHaveTitle("Bookmarks · Feedline");
  await link(page, "0 comments").click();
  await expect(page.getByText("Comments are turned off")).toBeVisible();
  await expect(page.getByLabel("Your comment")).toBeHidden();

  await phone.getByRole("link", { name: /^Notifications/ }).click();
  await expect(phone.locator(".notification")).toHaveText([/Bob followed you/]);
  await link(phone, "Settings").click();
  await phone.getByLabel("mentions you").click();
  await expect(phone.getByLabel("mentions you")).not.toBeChecked();
  await expect
    .poll(() => run("{ viewer { mutedNotificationKinds } }", {}, ada.token))
    .toEqual({ viewer: { mutedNotificationKinds: ["MENTION"] } });
});
