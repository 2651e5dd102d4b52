import {
  test as base,
  expect,
  type BrowserContext,
  type Locator,
  type Page,
  type Route,
} from "@playwright/test";
import { freeAddress, serve } from "./serve";

/** A second process beside the main server, on the same data, which a test may stop and start. */
interface OwnServer {
  origin: string;
  start: (bin?: string) => Promise<void>;
  stop: () => Promise<void>;
}

/** Cuts a browser off from all but the servers, and returns the list in which its faults gather. */
async function watch(context: BrowserContext) {
  const faults: string[] = [];
  await context.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => {
      faults.push(`requested ${route.request().url()}`);
      return route.abort();
    },
  );
  context.on("weberror", (event) => faults.push(event.error().message));
  context.on("console", (message) => {
    // A refused request is logged too, and some tests cause one.
    if (
      message.type() === "error" &&
      !/^(Failed to load resource|WebSocket connection to)/.test(message.text())
    )
      faults.push(message.text());
  });
  return faults;
}

/** A test whose pages have no network but the servers', and which fails if one wants it or throws. */
export const test = base.extend<{ ownServer: OwnServer; phone: Page }>({
  context: async ({ context }, use) => {
    const faults = await watch(context);
    await use(context);
    expect(faults).toEqual([]);
  },

  /** A second user's browser, as narrow as a phone. */
  phone: async ({ browser }, use) => {
    const context = await browser.newContext({ viewport: { width: 360, height: 700 } });
    const faults = await watch(context);
    await use(await context.newPage());
    await context.close();
    expect(faults).toEqual([]);
  },

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  ownServer: async ({}, use) => {
    const address = await freeAddress();
    let stop: (() => Promise<void>) | undefined;
    await use({
      origin: `http://${address}`,
      async start(bin = process.env.FEEDLINE_BIN ?? "") {
        stop = await serve(bin, address, "--no-workers");
      },
      stop: async () => stop?.(),
    });
    await stop?.();
  },
});

export const titles = (page: Page) => page.locator("article h2");

export const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });

export const button = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true });

export const card = (page: Page, text: string) => page.getByRole("article").filter({ hasText: text });

/** Presses an item in the menu of a card. */
export async function chooseAction(card: Locator, name: string) {
  await card.getByRole("button", { name: /^(More actions|Manage)/ }).click();
  await button(card, name).click();
}

/** Agrees to what the open dialog asks. */
export const agree = (page: Page, verb: string) => button(page.getByRole("dialog"), verb).click();

export const expectNoOverflow = async (page: Page) =>
  expect(await page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth), page.url()).toBe(
    0,
  );

/** Hands `handle` the app's requests for one operation, until the function that it returns is called. */
export async function intercept(page: Page, operation: string, handle: (route: Route) => unknown) {
  let active = true;
  await page.route("/graphql", (route) => {
    const { operationName } = route.request().postDataJSON() as { operationName?: string };
    return active && operationName === operation ? handle(route) : route.fallback();
  });
  return () => (active = false);
}

/** Resolves when the app has the next reply to an operation. */
export const replyTo = (page: Page, operation: string) =>
  page.waitForResponse((reply) => !!reply.request().postData()?.includes(`"operationName":"${operation}"`));

/** Scrolls until the list has its entry of this index. */
export async function scrollToEntry(page: Page, index: number, entries = page.getByRole("article")) {
  await expect(async () => {
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    await expect(entries.nth(index)).toBeAttached({ timeout: 100 });
  }).toPass({ intervals: [0] });
  await entries.nth(index).evaluate((entry) => entry.scrollIntoView({ block: "center" }));
}
