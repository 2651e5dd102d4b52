import { expect } from "@playwright/test";
import { agree, button, card, chooseAction, link, replyTo, test, titles } from "./support/browser";
import { feedline, run, User } from "./support/feedline";

test("a private account answers requests and removes a follower, and a late press ends no follow", async ({
  page,
  phone,
}) => {
  const [ada, bob, cy] = await Promise.all([User.create("Ada"), User.create("Bob"), User.create("Cy")]);
  const handle = await bob.takeHandle();
  await ada.publish("For friends");
  await ada.open(page, "/settings");
  await page.getByLabel("Private account").check();
  await button(page, "Save").click();
  await expect(link(page, "Follow requests")).toBeVisible();

  await bob.open(phone, `/users/${ada.id}`);
  await expect(phone.getByText("This account is private")).toBeVisible();
  for (const name of ["Follow", "Requested", "Follow"]) await button(phone, name).click();
  await expect(button(phone, "Requested")).toBeVisible();
  await cy.follow(ada);

  const requests = page.getByRole("article");
  await page.getByRole("link", { name: /^Notifications/ }).click();
  await page.getByRole("link", { name: /asked to follow you/ }).click();
  await expect(requests).toContainText(["Cy", `Bob @${handle}`]);
  await button(page, "Reject").first().click();
  await expect(requests).toHaveText([/Bob/]);
  await button(page, "Accept").click();
  await expect(page.getByText("Nobody is waiting")).toBeVisible();

  // Bob has stayed on the profile. Leaving asks first.
  await expect(titles(phone)).toHaveText(["For friends"]);
  await button(phone, "Following").click();
  await phone.keyboard.press("Escape");
  await expect(button(phone, "Following")).toBeFocused();
  await phone.getByRole("link", { name: /^Notifications/ }).click();
  await phone.getByRole("link", { name: /Ada accepted/ }).click();
  await expect(phone.getByRole("region", { name: "Profile" })).toContainText("1 follower ·");

  await link(page, "Your profile").click();
  await link(page, "Followers").click();
  await button(card(page, handle), "Remove").click();
  await agree(page, "Remove");
  await expect(page.getByText("No followers yet")).toBeVisible();

  // This time no notification tells his page of the answer.
  await bob.act("setNotificationKindMuted(kind: FOLLOW_ACCEPTED, on: true)");
  await phone.reload();
  await expect(phone.getByText("This account is private")).toBeVisible();
  await Promise.all([replyTo(phone, "User"), button(phone, "Follow").click()]);
  await ada.act(`acceptFollowRequest(userId: "${bob.id}")`);
  await button(phone, "Requested").click();
  await expect(button(phone, "Following")).toBeVisible();
  await expect(titles(phone)).toHaveText(["For friends"]);
});

test("a report of a post or a user reaches the moderators, and a blank one is refused", async ({ page }) => {
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create("Bob")]);
  const blog = await bob.publish("Buy now");
  const dialog = page.getByRole("dialog");
  async function send(reason: string) {
    await dialog.getByRole("textbox").fill(reason);
    await button(dialog, "Send report").click();
  }

  await ada.open(page, `/users/${bob.id}`);
  await chooseAction(card(page, "Buy now"), "Report");
  await send(" ");
  await expect(dialog.getByRole("alert")).toContainText("blank");
  await send("Spam");
  await button(dialog, "Close").click();
  await expect(button(page, "More actions")).toBeFocused();
  await button(page, "Report").click();
  await send("A spammer");
  await expect(dialog).toContainText("The moderators have your report");

  const { reports } = await run<{ reports: { nodes: object[] } }>(
    "{ reports(first: 100) { nodes { target { id } complaints { reason } } } }",
    {},
    await feedline("token", "--service"),
  );
  expect(reports.nodes).toContainEqual({ target: blog, complaints: [{ reason: "Spam" }] });
  expect(reports.nodes).toContainEqual({ target: { id: bob.id }, complaints: [{ reason: "A spammer" }] });
});
