import {
  ApolloClient,
  CombinedGraphQLErrors,
  gql,
  HttpLink,
  InMemoryCache,
  type ApolloLink,
} from "@apollo/client";
import { BatchHttpLink } from "@apollo/client/link/batch-http";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { expect, test } from "@playwright/test";
import { auditServer } from "graphql-http";
import { createClient as createSseClient } from "graphql-sse";
import { createClient as createWsClient } from "graphql-ws";
import { createHash } from "node:crypto";
import { WebSocket } from "ws";
import { bearer, endpoint, feedline, run, User } from "./support/feedline";

const apollo = (link: ApolloLink) =>
  new ApolloClient({ link, cache: new InMemoryCache(), defaultOptions: { mutate: { errorPolicy: "all" } } });

/** A fetch that notes each request's method, and whether it carried a query's text. */
function recordingFetch(log: string[]): typeof fetch {
  return (url, init) => {
    const sent = (url as string) + ((init?.body as string | undefined) ?? "");
    log.push(`${init?.method ?? "GET"} ${/[?&]query=|"query":/.test(sent) ? "text" : "hash"}`);
    return fetch(url, init);
  };
}

test("the endpoint passes every MUST and SHOULD of the graphql-http audit", async () => {
  const results = (await auditServer({ url: endpoint })).filter((result) => !result.name.startsWith("MAY"));
  expect(results.length).toBeGreaterThan(30);
  expect(
    results.flatMap((result) => (result.status === "ok" ? [] : `${result.name}: ${result.reason}`)),
  ).toEqual([]);
});

for (const method of ["POST", "GET"]) {
  test(`Apollo's persisted queries send the text once, then the hash by ${method}`, async () => {
    const log: string[] = [];
    const link = new PersistedQueryLink({
      sha256: (text) => createHash("sha256").update(text).digest("hex"),
      useGETForHashedQueries: method === "GET",
    });
    const client = apollo(link.concat(new HttpLink({ uri: endpoint, fetch: recordingFetch(log) })));
    const query = gql(`query By${method}${Date.now()} { user(handle: "demo") { handle } }`);
    for (let i = 0; i < 2; i++) {
      const { data } = await client.query({ query, fetchPolicy: "no-cache" });
      expect(data).toMatchObject({ user: { handle: "demo" } });
    }
    expect(log).toEqual([`${method} hash`, "POST text", `${method} hash`]);
  });
}

test("GET runs a query, and never a mutation", async () => {
  const user = await User.create("Ada");
  const log: string[] = [];
  const options = { uri: endpoint, headers: bearer(user.token), fetch: recordingFetch(log) };
  const client = apollo(new HttpLink({ ...options, fetchOptions: { method: "GET" } }));

  const mutation = gql(`mutation { updateProfile(input: { name: "Changed" }) { user { id } } }`);
  expect((await client.mutate({ mutation })).error).toBeDefined();
  const { data } = await client.query({
    query: gql("query ($id: ID) { user(id: $id) { name } }"),
    variables: { id: user.id },
  });
  expect(data).toMatchObject({ user: { name: "Ada" } });
  expect(log).toEqual(["GET text", "GET text"]);
});

test("Apollo's batch link gets each answer, and each error, from one request", async () => {
  const log: string[] = [];
  const client = apollo(new BatchHttpLink({ uri: endpoint, fetch: recordingFetch(log) }));
  const query = gql("query ($first: Int) { posts(first: $first) { nodes { id } } }");
  const sizes = [1, 2, 3, 4, 101, 5, 6, 7, 8, 9];
  const results = await Promise.all(
    sizes.map((first) =>
      client.query({ query, variables: { first }, fetchPolicy: "no-cache", errorPolicy: "all" }),
    ),
  );
  const answers = results.map(({ data, error }) =>
    CombinedGraphQLErrors.is(error)
      ? error.errors[0]?.extensions?.code
      : (data as { posts: { nodes: unknown[] } }).posts.nodes.length,
  );
  expect(answers).toEqual([1, 2, 3, 4, "BAD_USER_INPUT", 5, 6, 7, 8, 9]);
  expect(log).toHaveLength(1);
});

test("a batch of 11 is refused", async ({ request }) => {
  const response = await request.post(endpoint, { data: Array(11).fill({ query: "{ __typename }" }) });
  const body = await response.text();
  expect(body).toContain("TOO_COMPLEX");
  expect(body).not.toContain('"Query"');
});

const subscribers = {
  "graphql-ws": (token: string) =>
    createWsClient({
      url: endpoint.replace("http", "ws"),
      webSocketImpl: WebSocket,
      connectionParams: bearer(token),
      retryAttempts: 0,
    }),
  "graphql-sse": (token: string) =>
    createSseClient({ url: endpoint, headers: bearer(token), retryAttempts: 0 }),
};

for (const [name, connect] of Object.entries(subscribers)) {
  test(`${name} resumes after a cursor, then hears a new post`, async () => {
    const [reader, author] = await Promise.all([User.create("Reader"), User.create("Author")]);
    await reader.follow(author);
    await author.publish("Seen");
    const { feed } = await run<{ feed: { pageInfo: { startCursor: string } } }>(
      "{ feed { pageInfo { startCursor } } }",
      {},
      reader.token,
    );
    const missed = await author.publish("Missed");

    const client = connect(reader.token);
    const events = client.iterate({
      query: "subscription ($after: String) { feedEntryAdded(after: $after) { edge { node { id } } } }",
      variables: { after: feed.pageInfo.startCursor },
    });
    const event = (node: { id: string }) => ({ value: { data: { feedEntryAdded: { edge: { node } } } } });
    expect(await events.next()).toMatchObject(event(missed));
    const live = await author.publish("Live");
    expect(await events.next()).toMatchObject(event(live));
    await events.return?.();
    await client.dispose();
  });
}

const noWait = () => Promise.resolve();

/** Clients with their default retries, which ask for a token each time that they connect. */
const reconnecting = {
  "graphql-ws": (nextToken: () => Promise<string>) =>
    createWsClient({
      url: endpoint.replace("http", "ws"),
      webSocketImpl: WebSocket,
      connectionParams: async () => bearer(await nextToken()),
      retryWait: noWait,
    }),
  "graphql-sse": (nextToken: () => Promise<string>) =>
    createSseClient({ url: endpoint, headers: async () => bearer(await nextToken()), retry: noWait }),
};

for (const [name, connect] of Object.entries(reconnecting)) {
  test(`${name} carries on with a fresh token when the first one expires`, async () => {
    const [reader, author] = await Promise.all([User.create("Reader"), User.create("Author")]);
    await reader.follow(author);
    await author.publish("Seen");
    const { feed } = await run<{ feed: { pageInfo: { startCursor: string } } }>(
      "{ feed { pageInfo { startCursor } } }",
      {},
      reader.token,
    );
    const early = await author.publish("Early");
    let connections = 0;
    const client = connect(async () =>
      ++connections === 1 ? feedline("token", "--expires-in=5s", reader.externalId) : reader.token,
    );
    const heard: unknown[] = [];
    client.subscribe<{ feedEntryAdded: { edge: { node: { id: string } } } }>(
      {
        query: "subscription ($after: String) { feedEntryAdded(after: $after) { edge { node { id } } } }",
        variables: { after: feed.pageInfo.startCursor },
      },
      {
        next: ({ data, errors }) => heard.push(errors ?? data?.feedEntryAdded.edge.node.id),
        error: (error) => heard.push(error),
        complete: () => heard.push("complete"),
      },
    );
    await expect.poll(() => connections).toBe(2);
    const late = await author.publish("Late");
    // Each connection starts from the same cursor, so each brings the early post.
    await expect.poll(() => heard).toEqual([early.id, early.id, late.id]);
    await client.dispose();
  });
}

test("graphql-ws gives up on a token that stays bad", async () => {
  let connections = 0;
  const client = reconnecting["graphql-ws"](() => Promise.resolve(`bad-token-${++connections}`));
  const events = client.iterate({ query: "subscription { notificationReceived { __typename } }" });
  const closed = (await events.next().catch((error: unknown) => error)) as { code: number; reason: string };
  expect(closed.code).toBe(4403);
  expect(closed.reason).toContain("UNAUTHENTICATED");
  expect(connections).toBe(6); // The first, and the client's five retries.
});

test("a dev server on localhost may call the endpoint, and another site may not", async ({ request }) => {
  async function allowedOrigin(origin: string) {
    const headers = {
      Origin: origin,
      "Access-Control-Request-Method": "POST",
      "Access-Control-Request-Headers": "authorization,content-type",
    };
    const response = await request.fetch(endpoint, { method: "OPTIONS", headers });
    return response.headers()["access-control-allow-origin"];
  }
  expect(await allowedOrigin("http://localhost:5173")).toBe("http://localhost:5173");
  expect(await allowedOrigin("https://example.com")).toBeUndefined();
});
