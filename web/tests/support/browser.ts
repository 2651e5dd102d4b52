import { test as base, expect } from "@playwright/test";
import { origin } from "./feedline";

/** A test whose pages have no network but the server's, and which fails if one wants it or throws. */
export const test = base.extend({
  context: async ({ context }, use) => {
    const faults: string[] = [];
    await context.route(
      (url) => url.origin !== origin,
      (route) => {
        faults.push(`requested ${route.request().url()}`);
        return route.abort();
      },
    );
    context.on("weberror", (event) => faults.push(event.error().message));
    context.on("console", (message) => {
      // A refused request is logged too, and some tests cause one.
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        faults.push(message.text());
    });
    await use(context);
    expect(faults).toEqual([]);
  },
});
