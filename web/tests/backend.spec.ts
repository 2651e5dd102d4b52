import { expect, test as base } from "@playwright/test";
import { Site } from "./support/backend";

const test = base.extend<{ site: Site }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  site: async ({}, use, info) => {
    const site = await Site.create();
    try {
      await site.start();
      await use(site);
    } finally {
      await site.close();
      if (info.status !== info.expectedStatus) await info.attach("backend", { body: site.log });
    }
  },
});

/** Waits for the outbox, and then expects Feedline to hold just what the backend's tables do. */
async function expectInStep(site: Site) {
  await expect.poll(() => site.ask("", "GET /outbox")).toEqual({ waiting: 0, failed: [] });
  const read = await site.tables();
  const reviews = await read<Record<string, unknown> & { id: string; author: string; topics: string[] }>(
    "blogs",
  );
  const follows = await read<{ follower: string; topic_id: string; created_at: string }>("follows");
  const likes = await read<{ blog_id: string }>("likes");
  const users = await read<{ id: string; name: string }>("users");
  expect(users).toHaveLength(19);

  for (const { id, name } of users) {
    const { data, errors } = await site.graphql<{ user: unknown }>(`{
      user(externalId: "${id}") {
        name
        followees(kind: TOPIC) { edges { followedAt node { ... on Topic { externalId name } } } }
        posts(first: 100) { nodes { ... on Blog {
          externalId content imageUrls metadata createdAt editedAt likeCount topics { externalId }
        } } }
      }
    }`);
    const edges = follows
      .filter(({ follower }) => follower === id)
      .map(({ topic_id, created_at }) => ({
        followedAt: created_at,
        node: { externalId: topic_id, name: topic_id.replace("s", "Sample shop ") },
      }));
    const nodes = reviews
      .filter(({ author }) => author === id)
      .reverse()
      .map((review) => ({
        externalId: review.id,
        content: review.content,
        imageUrls: review.image_urls,
        metadata: review.metadata,
        createdAt: review.created_at,
        editedAt: review.edited_at,
        likeCount: likes.filter(({ blog_id }) => blog_id === review.id).length,
        topics: review.topics.map((externalId) => ({ externalId })),
      }));
    expect(errors ?? data?.user, id).toEqual({ name, followees: { edges }, posts: { nodes } });
  }
}

test("the example backend switches over with no gap, and gets its webhooks", async ({ site }) => {
  const review = (user: string, text: string, shop = "s1") =>
    site.ask<{ id: string }>(user, "POST /reviews", { shop, stars: 4, text });
  const token = async (user: string) => (await site.ask<{ token: string }>(user, "GET /token")).token;
  const outbox = () => site.ask("", "GET /outbox");

  const erasedToken = await token("u3");
  async function expectErased() {
    const gone = await site.graphql(`{ lookup(references: [{ user: "u3" }, { blog: "r3" }]) { id } }`);
    expect(gone).toEqual({ data: { lookup: [null, null] } });
    const { errors } = await site.graphql("{ viewer { id } }", erasedToken);
    expect(errors?.[0]?.extensions?.code).toBe("UNAUTHENTICATED");
    await expect(token("u3")).rejects.toThrow("401");
  }

  await test.step("changes after the snapshot reach Feedline before the import does", async () => {
    await review("u1", "In the snapshot and in the outbox.");
    await site.migrate("snapshot", "first");
    await site.ask("u1", "PUT /me", { name: "Renamed" });
    await site.ask("u1", "PUT /reviews/r1", { stars: 2, text: 'Edited.\n=1+1, "é" 🍜' });
    await site.ask("u2", "DELETE /likes/r1");
    await site.ask("u2", "DELETE /follows/s2");
    await site.ask("u2", "PUT /follows/s3");
    await site.ask("u2", "DELETE /reviews/r2");
    await site.ask("u3", "DELETE /me");
    await site.ask("u9", "PUT /likes/r5");
    // Only the jobs that name a user or a review that the import has yet to bring are left.
    await expect
      .poll(async () => {
        const { waiting, failed } = await site.ask<{ waiting: number; failed: { error: string }[] }>(
          "",
          "GET /outbox",
        );
        return waiting > 0 && waiting === failed.filter(({ error }) => error.startsWith("NOT_FOUND")).length;
      })
      .toBe(true);
  });

  await test.step("the import runs while users write and Feedline restarts", async () => {
    const state = { importing: true };
    async function write() {
      for (let n = 0; state.importing && n < 10; n++) {
        const { id } = await review("u4", `Beside the import, ${n}.`, "s2");
        await site.ask("u5", `PUT /likes/${id}`);
        await site.ask("u10", "PUT /reviews/r10", { stars: 3, text: `Edit ${n}.` });
        await site.ask("u10", "PUT /follows/s5");
        await site.ask("u10", "DELETE /follows/s5");
      }
    }
    async function restart() {
      await site.whenLogged("Imported");
      await site.stopFeedline();
      await review("u6", "While Feedline was down.");
      await site.whenLogged("The outbox waits");
      await site.startFeedline();
    }
    await Promise.all([
      site.migrate("import", "first").finally(() => (state.importing = false)),
      site.whenLogged("Reading").then(write),
      restart(),
    ]);
    await expectInStep(site);
    await expectErased();
  });

  await test.step("importing the old snapshot again brings nothing back", async () => {
    await site.migrate("import", "first");
    await expectInStep(site);
    await expectErased();
  });

  await test.step("a user's token reads the feed and comments, and the author gets a message", async () => {
    const { id: shop } = await site.ask<{ id: string }>("u7", "POST /shops", { name: "A new shop" });
    await site.ask("u8", `PUT /follows/${shop}`);
    const { id } = await review("u7", "The newest.", shop);
    const reader = await token("u8");
    const newest = async () =>
      (
        await site.graphql<{ feed: { nodes: { id: string }[] } }>(
          "{ feed(first: 1) { nodes { id externalId ... on Blog { topics { name } } } } }",
          reader,
        )
      ).data?.feed.nodes[0];
    await expect.poll(newest).toMatchObject({ externalId: id, topics: [{ name: "A new shop" }] });

    const post = (await newest())?.id ?? "";
    const like = await site.graphql(`mutation { like(postId: "${post}") { changed } }`, reader);
    expect(like.errors?.[0]?.extensions?.code).toBe("FORBIDDEN");
    await site.graphql(
      `mutation { addComment(input: { subjectId: "${post}", content: "Thanks." }) { comment { id } } }`,
      reader,
    );
    await expect
      .poll(() => site.ask("u7", "GET /messages"))
      .toEqual([{ text: "Sample user 8 commented on your review of A new shop.", badge: 1 }]);
  });

  await test.step("a webhook counts once, and only with its signature", async () => {
    const { data } = await site.graphql<{ events: { nodes: { recipient: { externalId: string } }[] } }>(
      `{ events(kinds: [NOTIFIED], first: 100) {
        nodes { id actor { externalId } recipient { externalId } notice { kind unreadCount } } } }`,
    );
    const event = data?.events.nodes.find(({ recipient }) => recipient.externalId === "u7");
    expect(event).toBeDefined();
    expect(await site.postWebhook(event)).toBe(200);
    expect(await site.postWebhook({ ...event, id: "another" }, Buffer.alloc(32))).toBe(401);
    expect(await site.ask("u7", "GET /messages")).toHaveLength(1);
  });

  await test.step("a digest has each user's best posts", async () => {
    await site.digest();
    expect(site.log).toMatch(/For Sample user 8:\n( {2}.*\n)*? {2}Sample user 7: "The newest.", liked by 0/);
    await expectErased();
  });

  await test.step("a job that Feedline refuses is set aside, and holds up no other", async () => {
    const { id } = await review("u7", "With a bad photo.");
    await site.runSql(`UPDATE reviews SET photo_url = 'no URL' WHERE id = '${id}'`);
    await site.ask("u7", "DELETE /follows/s2");
    await expect
      .poll(outbox)
      .toMatchObject({ waiting: 0, failed: [{ error: expect.stringMatching(/^BAD_USER_INPUT/) }] });
  });
});
