import { expect } from "@playwright/test";
import { agree, button, card, chooseAction, link, test, titles } from "./support/browser";
import { origin, User } from "./support/feedline";

test("markup in a post or a name shows as text", async ({ page }) => {
  const markup = `<script>document.title = "ran"</script><img src="x" onerror="document.title = 'ran'">`;
  const user = await User.create(markup);
  const blog = await user.publish(markup, markup);
  for (const [path, title] of [
    ["/", "Your feed"],
    [`/posts/${blog.id}`, markup],
    [`/users/${user.id}`, markup],
  ] as const) {
    await user.open(page, path);
    await expect(page.getByRole("article").getByText(markup, { exact: true })).toHaveCount(3);
    await expect(page.locator("main script, main img")).toHaveCount(0);
    await expect(page).toHaveTitle(`${title} · Feedline`);
  }
});

test("a user publishes, likes, comments and deletes", async ({ page }) => {
  const user = await User.create("Ada");
  await user.open(page, "/");
  const cards = page.getByRole("article");

  await page.getByLabel("Title").fill("   ");
  await page.getByLabel("Text").fill("你好 👋");
  await page.getByRole("button", { name: "Publish" }).click();
  await expect(page.getByRole("alert")).toContainText("title must not be blank");
  await page.getByLabel("Title").fill("Hello");
  await page.getByRole("button", { name: "Publish" }).click();
  await expect(cards).toHaveText([/Hello你好 👋/]);
  await expect(page.getByLabel("Title")).toBeEmpty();

  await page.getByRole("button", { name: "Like, 0 likes" }).click();
  await expect(page.getByRole("button", { name: "Like, 1 like" })).toHaveAttribute("aria-pressed", "true");

  await page.getByRole("link", { name: "Hello" }).click();
  for (const text of ["First", "Second"]) {
    await page.getByLabel("Your comment").fill(text);
    await page.getByRole("button", { name: "Comment", exact: true }).click();
    await expect(cards.nth(1)).toContainText(text);
  }
  await expect(page.getByRole("link", { name: "2 comments" })).toBeVisible();
  await chooseAction(cards.nth(1), "Delete");
  await agree(page, "Delete");
  await expect(cards).toHaveText([/Hello/, /First/]);
  await expect(page.getByRole("link", { name: "1 comment" })).toBeVisible();

  await page.getByRole("link", { name: "Home" }).click();
  await expect(cards).toHaveText([/Commented on Hello/, /Hello/]);
  await chooseAction(cards.nth(1), "Delete");
  await agree(page, "Delete");
  await expect(cards).toHaveText([/Commented on a deleted or private post/]);
  await page.goBack();
  await expect(page.getByText("This post is gone")).toBeVisible();
});

test("a visitor scrolls the latest questions past the first page", async ({ page }) => {
  const user = await User.create("Curious");
  const asked: string[] = [];
  for (let i = 0; i < 25; i++) {
    await user.ask(`Question number ${i}`);
    asked.unshift(`Question number ${i}`);
  }
  await page.goto("/questions");
  await page.getByRole("article").nth(19).scrollIntoViewIfNeeded();
  await expect(page.getByRole("heading", { name: /^Question number/ })).toHaveText(asked);
});

test("drafts outlast other pages, tabs and a reload", async ({ page }) => {
  const user = await User.create("Ada");
  await user.ask("Why?");
  await user.open(page, "/");
  await button(page, "Question").click();
  await page.getByLabel("Title").fill("Half a");
  await page.getByLabel("Text").fill("thought");
  await link(page, "Why?").click();
  await page.getByLabel("Your comment").fill("Because");
  await button(page, "Followers").click();
  await button(page, "Comments").click();
  await expect(page.getByLabel("Your comment")).toHaveValue("Because");

  await page.goBack();
  await page.reload();
  await expect(page.getByPlaceholder("Your question")).toHaveValue("Half a");
  await expect(page.getByLabel("Text")).toHaveValue("thought");
});

test("a user publishes images, and edits a post and a comment", async ({ page }) => {
  const user = await User.create("Ada");
  const images = page.getByRole("article").getByRole("img", { name: /^Image/ });
  await user.open(page, "/");
  await page.getByLabel("Title").fill("Holiday");
  await page.keyboard.press("Enter");
  await page.keyboard.type("Sun");
  await expect(page.getByLabel("Text"), "Enter in the title goes on to the text").toHaveValue("Sun");
  await page.getByText("Options").click();
  await page.getByLabel("Image addresses").fill(`${origin}/1.png\n\n ${origin}/2.png\n`);
  await button(page, "Publish").click();
  await expect(images).toHaveCount(2);

  const form = page.getByRole("form", { name: "Edit post" });
  await chooseAction(card(page, "Holiday"), "Edit");
  await form.getByLabel("Text").fill("Never mind");
  await button(page, "Cancel").click();
  await chooseAction(card(page, "Holiday"), "Edit");
  await expect(form.getByLabel("Text")).toHaveValue("Sun");
  await form.getByLabel("Title").fill("Weekend");
  await form.getByLabel("Text").fill("Rain");
  await form.getByText("Options: 2 images").click();
  await form.getByLabel("Image addresses").fill(`${origin}/2.png`);
  await button(page, "Save").click();
  await expect(page.getByRole("article")).toHaveText([/editedWeekendRain/]);
  await expect(images).toHaveAttribute("src", `${origin}/2.png`);

  await link(page, "Weekend").click();
  await page.getByLabel("Your comment").fill("Tpyo");
  await button(page, "Comment").click();
  await chooseAction(card(page, "Tpyo"), "Edit");
  await form.getByLabel("Text").fill("Typo");
  await button(page, "Save").click();
  await expect(page.getByRole("article")).toHaveText([/Rain/, /editedTypo/]);
});

test("a text that is cut, and no other, has Read more", async ({ page }) => {
  const user = await User.create("Ada");
  await user.publish("Fits", "👍🏽".repeat(280));
  await user.publish("Tall", "line\n".repeat(9));
  await user.publish("Long", `${"word ".repeat(99)}end.`);
  await user.open(page, "/");
  await expect(titles(page).and(page.locator("article:has(a:text('Read more')) h2"))).toHaveText([
    "Long",
    "Tall",
  ]);
  await link(page, "Read more").first().click();
  await expect(page.getByRole("article")).toContainText(["word end."]);
});
