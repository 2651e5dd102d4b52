import { expect, test } from "@playwright/test";
import { createClient } from "graphql-sse";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { bearer, feedline, type Reply } from "./support/feedline";

const secret = randomBytes(32).toString("hex");
const tokenOf = (user: string) => feedline("token", user, "--jwt-secret", secret);

/** Starts examples/federation, which composes with @apollo/composition and serves with @graphql-hive/gateway. */
function startExample() {
  const example = spawn(process.execPath, ["--import", "tsx", "src/start.ts"], {
    cwd: fileURLToPath(new URL("../../examples/federation", import.meta.url)),
    env: { ...process.env, GATEWAY_PORT: "0", FEEDLINE_JWT_SECRET: secret },
  });
  let log = "";
  const closed = once(example, "close");
  const ready = new Promise<string>((resolve, reject) => {
    for (const stream of [example.stdout, example.stderr])
      stream.on("data", (chunk: Buffer) => {
        const url = /ready at (\S+),/.exec((log += chunk.toString()))?.[1];
        if (url) resolve(url);
      });
    void closed.then(() => reject(new Error(`The example has ended:\n${log}`)));
  });
  return { ready, stop: () => (example.kill(), closed) };
}

/** Returns the operations that the manual has its reader send. */
async function operationsOfTheManual() {
  const page = await readFile(new URL("../../docs/federation.md", import.meta.url), "utf8");
  return [...page.matchAll(/^ask '([^']+)'/gm)].map((match) => match[1] ?? "");
}

async function checkGateway(url: string) {
  const [reader, author, service] = await Promise.all([tokenOf("u1"), tokenOf("u2"), tokenOf("--service")]);
  async function ask<Data>(query: string, headers: object = bearer(reader)) {
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...headers },
      body: JSON.stringify({ query }),
    });
    return (await response.json()) as Reply<Data>;
  }
  const [feedQuery = "", listQuery = ""] = await operationsOfTheManual();

  await test.step("a feed page has the application's record for each post", async () => {
    expect(await ask(feedQuery)).toEqual({
      data: {
        viewer: { name: "Sample user 1" },
        feedFeed: {
          nodes: [
            { likeCount: 1, post: { dish: "Sample dish 6", stars: 2 } },
            { likeCount: 0, post: { dish: "Sample dish 5", stars: 1 } },
          ],
        },
      },
    });
  });

  await test.step("the application's list has each item's likes and comments", async () => {
    const comment = { content: "A sample comment.", author: { name: "Sample user 1" } };
    const nodes = [
      {
        dish: "Sample dish 6",
        social: { likeCount: 1, viewerHasLiked: false, comments: { nodes: [comment] } },
      },
      { dish: "Sample dish 5", social: { likeCount: 0, viewerHasLiked: false, comments: { nodes: [] } } },
    ];
    expect(await ask(listQuery)).toEqual({ data: { posts: { nodes } } });
  });

  await test.step("a mutation's payload joins the two, and its errors keep their code", async () => {
    const { data } = await ask<{ node: { social: { id: string } } }>(
      `{ node(id: "p5") { ... on Post { social { id } } } }`,
    );
    const like = `mutation { feedLike(postId: "${data?.node.social.id ?? ""}") {
      post { __typename likeCount ... on FeedBlog { post { dish } } } } }`;
    expect(await ask(like)).toEqual({
      data: { feedLike: { post: { __typename: "FeedBlog", likeCount: 1, post: { dish: "Sample dish 5" } } } },
    });
    expect((await ask(like, {})).errors?.[0]?.extensions?.code).toBe("UNAUTHENTICATED");
  });

  await test.step("a subscription's events join the two", async () => {
    const { data } = await ask<{ feedFeed: { pageInfo: { startCursor: string } } }>(
      "{ feedFeed(first: 1) { pageInfo { startCursor } } }",
    );
    const client = createClient({ url, headers: bearer(reader), retryAttempts: 0 });
    const events = client.iterate({
      query: `subscription { feedFeedEntryAdded(after: "${data?.feedFeed.pageInfo.startCursor ?? ""}") {
        edge { node { ... on FeedBlog { content post { dish } } } } } }`,
    });
    // The first event shows that the stream is open, so the second is a live one.
    for (const content of ["First.", "Second."]) {
      const event = events.next();
      await ask(
        `mutation { feedPublishBlog(input: { content: "${content}" }) { blog { id } } }`,
        bearer(author),
      );
      const node = { content, post: null };
      expect((await event).value).toEqual({ data: { feedFeedEntryAdded: { edge: { node } } } });
    }
    client.dispose();
  });

  await test.step("what the viewer may not see in Feedline is null", async () => {
    await ask(`mutation { feedUpdateProfile(input: { isPrivate: true }) { user { id } } }`, bearer(author));
    const query = "{ posts(first: 2) { nodes { social { likeCount } } } }";
    const seen = { social: { likeCount: 1 } };
    expect(await ask(query)).toEqual({ data: { posts: { nodes: [seen, seen] } } });
    // The gateway adds an error of its own, because likeCount cannot be null.
    for (const stranger of [{}, { ...bearer(service), "Feedline-As-User": "u3" }])
      expect((await ask(query, stranger)).data).toEqual({ posts: { nodes: [{ social: null }, seen] } });
  });
}

test("the example's gateway joins the application and Feedline", async () => {
  const example = startExample();
  try {
    await checkGateway(await example.ready);
  } finally {
    expect(await example.stop()).toEqual([0, null]);
  }
});
