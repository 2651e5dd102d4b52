import { expect } from "@playwright/test";
import { test } from "./support/browser";
import { User } from "./support/feedline";

test("markup in a post or a name shows as text", async ({ page }) => {
  const markup = `<script>document.title = "ran"</script><img src="x" onerror="document.title = 'ran'">`;
  const user = await User.create(markup);
  const blog = await user.publish(markup, markup);
  for (const path of ["/", `/posts/${blog.id}`, `/users/${user.id}`]) {
    await user.open(page, path);
    await expect(page.getByRole("article").getByText(markup, { exact: true })).toHaveCount(3);
    await expect(page.locator("main script, main img")).toHaveCount(0);
    await expect(page).toHaveTitle("Feedline");
  }
});

test("a user publishes, likes, comments and deletes", async ({ page }) => {
  const user = await User.create("Ada");
  page.on("dialog", (dialog) => void dialog.accept());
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
  await cards.nth(1).getByRole("button", { name: "Delete" }).click();
  await expect(cards).toHaveText([/Hello/, /First/]);
  await expect(page.getByRole("link", { name: "1 comment" })).toBeVisible();

  await page.getByRole("link", { name: "Home" }).click();
  await expect(cards).toHaveText([/Commented on Hello/, /Hello/]);
  await cards.nth(1).getByRole("button", { name: "Delete" }).click();
  await expect(cards).toHaveText([/Commented on a deleted post/]);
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
