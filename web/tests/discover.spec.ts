import { expect } from "@playwright/test";
import { randomUUID } from "node:crypto";
import { button, link, test, titles } from "./support/browser";
import { feedline, run, User } from "./support/feedline";

test("search finds a user and a topic, whose page takes a post and a follow", async ({ page }) => {
  const name = `t${randomUUID().slice(0, 8)}`;
  const [ada, bob] = await Promise.all([User.create("Ada"), User.create(`Bob ${name}`)]);
  const { upsertTopic } = await run<{ upsertTopic: { topic: { id: string } } }>(
    "mutation ($name: String!) { upsertTopic(externalId: $name, input: { name: $name }) { topic { id } } }",
    { name },
    await feedline("token", "--service"),
  );
  await bob.act(`askQuestion(input: { title: "By Bob", topicIds: ["${upsertTopic.topic.id}"] })`);

  await ada.open(page, "/questions");
  await link(page, "Search").click();
  await page.getByRole("searchbox").fill(`${name}x`);
  await button(page, "Search").click();
  await expect(page.getByText("No posts match")).toBeVisible();
  await page.getByRole("searchbox").fill(name.slice(0, -1));
  await page.getByRole("searchbox").press("Enter");
  await expect(page.getByRole("region", { name: "People" })).toContainText(`Bob ${name}`);
  await link(page, name).click();

  await expect(titles(page)).toHaveText(["By Bob"]);
  await page.getByLabel("Title").fill("By Ada");
  await button(page, "Publish").click();
  await expect(titles(page)).toHaveText(["By Ada", "By Bob"]);
  await button(page, "Follow").first().click();
  await expect(page.getByText("Topic · 1 follower")).toBeVisible();

  await link(page, "Your profile").click();
  await link(page, "Following").click();
  await button(page, "Topics").click();
  await expect(titles(page)).toHaveText([name]);
  await link(page, "Home").click();
  await expect(titles(page)).toHaveText(["By Ada", "By Bob"]);
  await link(page, name).last().click();
  await expect(page).toHaveTitle(`${name} · Feedline`);
});

test("an empty feed offers popular posts and people, which stay while follows fill it", async ({ page }) => {
  const user = await User.create("Ada");
  await user.open(page, "/");
  const popular = page.getByRole("region", { name: "Popular posts" });
  await expect(popular.getByRole("article")).toHaveCount(10);
  const people = page.getByRole("region", { name: "People to follow" });
  const suggested = await people.getByRole("link").allTextContents();
  await button(people, "Follow").first().click();
  await expect(popular).toBeHidden();
  await button(page.getByRole("region", { name: "Topics to follow" }), "Follow")
    .first()
    .click();
  await expect(button(page.locator(".source"), "Following")).toHaveCount(2);
  await expect(people.getByRole("link")).toHaveText(suggested);
  await button(page, "Hide suggestions").click();
  await expect(people).toBeHidden();
  await expect(page.getByRole("article").first()).toBeVisible();
});
