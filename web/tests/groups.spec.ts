import { expect } from "@playwright/test";
import { randomUUID } from "node:crypto";
import { agree, button, card, chooseAction, expectNoOverflow, link, test, titles } from "./support/browser";
import { User } from "./support/feedline";

test("one user makes and runs a private group, while another finds it, joins, posts and is banned", async ({
  page,
  phone,
}) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  const name = `Club ${randomUUID().slice(0, 8)}`;
  await Promise.all([ada.open(page, "/groups"), bob.open(phone, "/groups")]);

  // By keyboard alone.
  await button(page, "New group").press("Enter");
  await page.keyboard.type(name);
  for (const key of ["Tab", "Tab", "Space", "Enter"]) await page.keyboard.press(key);
  await expect(card(page, name)).toContainText("Private group · 1 member");
  await page.getByLabel("Title").fill("Rules");
  await button(page, "Publish").click();
  await expect(card(page, "Rules")).toContainText("Members only");
  await expect(card(page, "Rules").getByRole("button", { name: /^Repost/ })).toBeHidden();
  await chooseAction(card(page, "Rules"), "Pin in the group");
  await expect(card(page, "Rules")).toContainText("Pinned");

  await phone.getByLabel("Find a group").fill(name);
  await phone.keyboard.press("Enter");
  await link(phone, name).click();
  await expect(phone.getByText("This group is private")).toBeVisible();
  await button(phone, "Ask to join").click();
  await link(page, "Notifications, 1 unread").click();
  await page.getByRole("link", { name: /Bob asked to join/ }).click();
  await button(card(page, "Bob"), "Accept").click();

  await phone.getByLabel("Title").fill("Buy now");
  await button(phone, "Publish").click();
  await expect(titles(phone)).toHaveText(["Rules", "Buy now"]);
  await button(card(phone, "Rules"), "More actions").click();
  await expect(phone.locator(".menu button")).toHaveText(["Mute thread", "Report"]);
  await phone.keyboard.press("Escape");
  await button(phone, "Joined").click();
  await expect(phone.getByRole("dialog")).toContainText(`Leave ${name}?`);
  await agree(phone, "Cancel");
  await expectNoOverflow(phone);

  await button(page, "Posts").click();
  await chooseAction(card(page, "Buy now"), "Delete");
  await agree(page, "Delete");
  await expect(titles(page)).toHaveText(["Rules"]);
  await expect(button(page, "Joined"), "the last admin cannot leave").toBeHidden();
  await button(page, "Members").click();
  await chooseAction(card(page, "Bob"), "Make admin");
  await expect(button(page, "Joined")).toBeVisible();
  await chooseAction(card(page, "Bob"), "Ban");
  await agree(page, "Ban");
  await expect(card(page, "Private group")).toContainText("1 member");

  // Bob's page is out of date. The refusal loses nothing.
  await phone.getByLabel("Text").fill("Let me explain");
  await button(phone, "Publish").click();
  await expect(phone.getByRole("alert")).toBeVisible();
  await expect(phone.getByLabel("Text")).toHaveValue("Let me explain");
  await phone.reload();
  await expect(phone.getByText("This group is private")).toBeVisible();
  await expect(button(phone, "Ask to join")).toBeHidden();

  await button(page, "Bans").click();
  await button(card(page, "Bob"), "Lift ban").click();
  await expect(page.getByText("Nobody is banned")).toBeVisible();
  await button(page, "Settings").click();
  await page.getByLabel("Description").fill("Closing down");
  await button(page, "Save").click();
  await expect(card(page, "Private group")).toContainText("Closing down");
  await button(page, "Settings").click();
  await button(page, "Delete group").click();
  await agree(page, "Delete");
  await expect(page.getByRole("region", { name: "Your groups" })).toContainText("None yet");
});

test("a sixth pin is not offered", async ({ page }) => {
  const ada = await User.create("Ada");
  for (const n of [1, 2, 3, 4, 5]) {
    const { id } = await ada.publish(`Pin ${n}`);
    await ada.act(`setPinned(postId: "${id}", on: true)`);
  }
  await ada.publish("One more");
  await ada.open(page, "/");
  await button(card(page, "One more"), "More actions").click();
  await expect(button(page, "5 posts are pinned already")).toBeDisabled();
});
