import { gql, type TypedDocumentNode } from "@apollo/client";
import { expect, test } from "@playwright/test";
import { readFile } from "node:fs/promises";
import { apolloAs } from "./support/apollo";
import { User } from "./support/feedline";
import { watchFeed } from "./support/watchFeed";

interface Feed {
  minTime: number;
  offset: number;
  edges: { cursor: string; node: { id: string; createdAt: string } }[];
  pageInfo: { startCursor: string; endCursor: string; hasPreviousPage: boolean; hasNextPage: boolean };
}

const FeedQuery: TypedDocumentNode<{ feed: Feed }> = gql(`
  query ($first: Int, $after: String, $cursor: FeedCursor, $last: Int, $before: String, $filter: PostFilter) {
    feed(first: $first, after: $after, cursor: $cursor, last: $last, before: $before, filter: $filter, includeReposts: true) {
      minTime
      offset
      edges { cursor repost { createdAt } node { id createdAt excerpt } }
      pageInfo { startCursor endCursor hasPreviousPage hasNextPage }
    }
  }`);

/** A reader whose feed has some posts, and who has loaded its first page with the docs' code. */
async function openFeed(posts: number) {
  const [reader, author] = await Promise.all([User.create("Reader"), User.create("Author")]);
  await reader.follow(author);
  const ids = await author.publishMany(posts);
  const apollo = apolloAs(reader.token);
  const watched = await watchFeed(apollo.client);
  let shown: { edges: { node: { id: string } }[]; pageInfo: Feed["pageInfo"] } | undefined;
  const held = () => ({ ...shown?.pageInfo, ids: shown?.edges.map((edge) => edge.node.id) });
  watched.feed.subscribe((result) => {
    if (result.dataState === "complete") shown = result.data.feed;
  });
  await expect.poll(() => shown).toBeDefined();
  const lastReply = () => (apollo.replies.at(-1) as { feed: Feed }).feed;
  return { reader, author, ids, held, lastReply, ...apollo, ...watched };
}

test("the docs show the code that these tests run", async () => {
  const read = (path: string) => readFile(new URL(path, import.meta.url), "utf8");
  const code = (await read("support/watchFeed.ts")).replace("../../app/apollo/", "./");
  expect(await read("../../docs/clients.md")).toContain("```ts\n" + code + "```");
});

test("newer pages join the top of a long feed, and older pages leave its startCursor alone", async () => {
  const { author, ids, held, lastReply, loadOlder, loadNewer } = await openFeed(45);
  const { startCursor } = lastReply().pageInfo;
  await loadOlder();
  const { endCursor } = lastReply().pageInfo;
  await expect.poll(held).toMatchObject({ ids: ids.slice(0, 40), startCursor, endCursor, hasNextPage: true });

  const fresh = await author.publishMany(25); // more than a page
  await loadNewer();
  const caughtUp = { startCursor: lastReply().pageInfo.startCursor, hasPreviousPage: false };
  expect(caughtUp.startCursor).not.toBe(startCursor);
  await expect.poll(held).toMatchObject({ ids: [...fresh, ...ids.slice(0, 40)], ...caughtUp, endCursor });

  await loadOlder();
  await expect.poll(held).toMatchObject({ ids: [...fresh, ...ids], ...caughtUp, hasNextPage: false });

  await loadNewer(); // An empty reply must leave a cursor to go on with.
  const one = await author.publish("One more");
  await loadNewer();
  await expect.poll(held).toMatchObject({ ids: [one.id, ...fresh, ...ids], hasNextPage: false });
});

test("the feed pages by cursor and by last, and never joins a page that would leave a hole", async () => {
  const { author, ids, client, lastReply } = await openFeed(6);
  await client.query({ query: FeedQuery, variables: { first: 2 }, fetchPolicy: "network-only" });
  const watched = client.watchQuery({ query: FeedQuery, variables: { first: 2 } });
  const more = (variables: object) => watched.fetchMore({ variables });
  const held = () => client.readQuery({ query: FeedQuery })?.feed;
  const heldIds = () => held()?.edges.map((edge) => edge.node.id);
  const cursor = () => ({ minTime: held()?.minTime, offset: held()?.offset });

  await more({ cursor: cursor() });
  const end = cursor();
  const fresh = await author.publishMany(3);
  await more({ first: 1, before: held()?.pageInfo.startCursor });
  await more({ first: undefined, last: 1 });
  expect(heldIds()).toEqual(ids.slice(0, 4));

  await more({ first: undefined, last: 2, before: held()?.pageInfo.startCursor });
  expect(heldIds()).toEqual([...fresh.slice(1), ...ids.slice(0, 4)]);
  expect(held()?.pageInfo).toMatchObject({
    startCursor: lastReply().pageInfo.startCursor,
    hasPreviousPage: true,
  });
  await more({ first: undefined, last: 2, before: held()?.edges[0]?.cursor });
  expect(cursor()).toEqual(end);
  await more({ cursor: end });
  expect(heldIds()).toEqual([...fresh, ...ids]);

  await watched.refetch();
  await more({ cursor: end });
  expect(heldIds()).toEqual(fresh.slice(0, 2));
});

test("live entries take their place by time, once, and a lost socket resumes from the last event", async () => {
  const { author, ids, held, sent, replies, socket, listen, loadOlder, loadNewer } = await openFeed(25);
  const { startCursor } = held();
  const listening = listen();
  const live = await author.publish("Live");
  await expect.poll(() => held().ids).toEqual([live.id, ...ids.slice(0, 20)]);

  // The first belongs on the page that is not loaded yet. A repost goes by its own time, not by its post's.
  const stranger = await User.create("Stranger");
  const old = await stranger.publish("Reposted");
  const [below, among] = [await author.sendLate(ids[22]), await author.sendLate(ids[5])];
  const between = await author.publish("Between");
  await author.act(`repost(postId: "${old.id}")`);
  const all = [
    old.id,
    between.id,
    live.id,
    ...ids.slice(0, 5),
    among,
    ...ids.slice(5, 22),
    below,
    ...ids.slice(22),
  ];
  await expect.poll(() => held().ids).toEqual(all.slice(0, 24));

  const { edge } = (replies.at(-1) as { feedEntryAdded: { edge: { cursor: string } } }).feedEntryAdded;
  socket.terminate();
  const missed = await author.publish("Missed");
  await expect.poll(() => held().ids).toEqual([missed.id, ...all.slice(0, 24)]);
  const subscriptions = sent.filter((operation) => operation.operationName === "EntryAdded");
  expect(subscriptions.map(({ variables }) => variables)).toEqual([
    { after: startCursor },
    { after: edge.cursor },
  ]);
  listening.unsubscribe();

  await loadNewer(); // It brings the live entries again.
  await loadOlder();
  await expect.poll(() => held().ids).toEqual([missed.id, ...all]);
});

test("a filtered feed is a list of its own, which pages and catches up apart from the whole", async () => {
  const { author, ids, client, held } = await openFeed(5);
  const label = (id: string | undefined) => `editPost(input: { id: "${id}", labels: ["run"] })`;
  await author.act(label(ids[1]), label(ids[3]));
  const variables = { first: 1, filter: { labels: ["run"], hasImages: false } };
  await client.query({ query: FeedQuery, variables });
  const runs = client.watchQuery({ query: FeedQuery, variables });
  // The order of a filter's fields does not matter.
  const read = () =>
    client.readQuery({ query: FeedQuery, variables: { filter: { hasImages: false, labels: ["run"] } } })
      ?.feed;

  await runs.fetchMore({ variables: { after: read()?.pageInfo.endCursor } });
  await author.act('publishBlog(input: { content: "A run", labels: ["run"] })');
  await author.publish("Not a run");
  await runs.fetchMore({ variables: { first: undefined, before: read()?.pageInfo.startCursor } });
  expect(read()?.edges.map((edge) => edge.node)).toMatchObject([
    { excerpt: "A run" },
    { id: ids[1] },
    { id: ids[3] },
  ]);
  expect(held().ids).toEqual(ids);
});

test("a late entry in a refresh takes its place by time, also beside a deleted post", async () => {
  const { author, ids, client, held, loadNewer } = await openFeed(25);
  const among = await author.sendLate(ids[5]);
  await author.sendLate(ids[22]); // This one belongs on the page that is not loaded yet.
  client.cache.evict({ id: `Blog:${ids[19]}` });
  await loadNewer();
  await expect.poll(() => held().ids).toEqual([...ids.slice(0, 5), among, ...ids.slice(5, 19)]);
});
