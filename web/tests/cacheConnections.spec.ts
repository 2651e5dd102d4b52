import { gql, type TypedDocumentNode } from "@apollo/client";
import { expect, test } from "@playwright/test";
import {
  buildSchema,
  getNamedType,
  getNullableType,
  isEnumType,
  isListType,
  isObjectType,
  type GraphQLArgument,
} from "graphql";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { apolloAs } from "./support/apollo";
import { feedline, run, User } from "./support/feedline";

// These tests take every connection and every argument from the schema. A new connection needs a policy in
// typePolicies.ts, and two entries in `populate` below.

const schema = buildSchema(readFileSync(new URL("../../schema.graphqls", import.meta.url), "utf8"));
const connections = Object.values(schema.getTypeMap())
  .filter(isObjectType)
  .flatMap((type) => Object.values(type.getFields()).map((field) => ({ owner: type.name, field })))
  .filter(({ field }) => getNamedType(field.type).name.endsWith("Connection"));

/** cacheFeed.spec.ts tests these. */
const feedPaging = ["Query.feed(cursor)", "Query.feed(last)", "Query.feed(before)"];
const forServices = ["Query.events", "Query.reports", "Query.hiddenPosts", "Query.suspendedUsers"];

const ranking = "most liked";

/** Makes an object of each type that has connections, with at least two entries in each of them. */
async function populate() {
  const create = async () => [await User.create("One"), await User.create("Other")] as const;
  const [viewer, service, friends, muted, blocked, askers] = await Promise.all([
    User.create("Viewer"),
    feedline("token", "--service"),
    create(),
    create(),
    create(),
    create(),
  ]);
  const { upsertTopic } = await run<{ upsertTopic: { topic: { id: string } } }>(
    "mutation ($id: String!) { upsertTopic(externalId: $id, input: {}) { topic { id } } }",
    { id: randomUUID() },
    service,
  );
  const { topic } = upsertTopic;
  await run(`mutation { setRanking(name: "${ranking}", formula: "likes") { name } }`, {}, service);
  const [blog, question] = [await viewer.publish("A blog"), await viewer.ask("A question")];
  const { addComment } = await run<{ addComment: { comment: { id: string } } }>(
    'mutation ($id: ID!) { addComment(input: { subjectId: $id, content: "First" }) { comment { id } } }',
    { id: blog.id },
    viewer.token,
  );
  const { comment } = addComment;
  const { createGroup } = await run<{ createGroup: { group: { id: string } } }>(
    'mutation { createGroup(isPrivate: false, input: { name: "A group" }) { group { id } } }',
    {},
    viewer.token,
  );
  const { group } = createGroup;
  for (const friend of friends) {
    await friend.act(
      ...[viewer, question, topic, group].map(({ id }) => `follow(targetId: "${id}")`),
      ...[blog, question, comment].map(({ id }) => `like(postId: "${id}")`),
      `addComment(input: { subjectId: "${blog.id}", replyToId: "${comment.id}", content: "A reply" })`,
      `addComment(input: { subjectId: "${question.id}", content: "An answer" })`,
      `publishBlog(input: { content: "On a topic", topicIds: ["${topic.id}"], groupId: "${group.id}" })`,
    );
    const { id } = await friend.publish("By a friend");
    await viewer.act(
      `follow(targetId: "${friend.id}")`,
      `like(postId: "${id}")`,
      `setBookmark(postId: "${id}", on: true)`,
      `setGroupAdmin(groupId: "${group.id}", userId: "${friend.id}", on: true)`,
      `report(targetId: "${id}", reason: "A test")`,
    );
  }
  await viewer.act(
    ...muted.map(({ id }) => `mute(userId: "${id}")`),
    ...blocked.map(({ id }) => `block(userId: "${id}")`),
    ...blocked.map(({ id }) => `setGroupBan(groupId: "${group.id}", userId: "${id}", on: true)`),
    "updateProfile(input: { isPrivate: true })",
  );
  for (const asker of askers) await asker.follow(viewer);
  for (const pest of await create()) {
    const { id } = await pest.publish("Spam");
    await run(
      `mutation { setPostHidden(id: "${id}", hidden: true) { changed } setUserSuspended(id: "${pest.id}", suspended: true) { __typename } }`,
      {},
      service,
    );
  }
  const owners = {
    User: viewer,
    Blog: blog,
    Question: question,
    Comment: comment,
    Topic: topic,
    Group: group,
  };
  return { viewer, service, owners: owners as Record<string, { id: string } | undefined> };
}

let world: Awaited<ReturnType<typeof populate>>;

test.describe.configure({ mode: "default" }); // One worker runs them all, so `populate` runs once.
test.beforeAll(async () => {
  world = await populate();
});

/** Returns a value of an argument other than its default. */
function otherValue(arg: GraphQLArgument) {
  const type = getNamedType(arg.type);
  if (type.name === "Boolean") return !arg.defaultValue;
  if (arg.name === "topicId") return world.owners.Topic?.id;
  if (arg.name === "groupId") return world.owners.Group?.id;
  if (arg.name === "reaction") return "love";
  if (arg.name === "filter") return { withoutLabels: ["rare"] };
  if (arg.name === "ranking") return ranking;
  if (arg.name === "params") return { boost: 2 };
  if (arg.name === "text") return "topic";
  if (!isEnumType(type)) throw new Error(`The test has no value for the argument ${arg.name}.`);
  const value = type.getValues().find(({ name }) => name !== arg.defaultValue)?.name;
  return isListType(getNullableType(arg.type)) ? [value] : value;
}

interface List {
  edges: unknown[];
  nodes: unknown[];
  pageInfo: { startCursor: string; endCursor: string; hasPreviousPage: boolean; hasNextPage: boolean };
}
type Data = { list?: List; node?: { list: List } } | undefined;

const listIn = (data: unknown) => (data as Data)?.list ?? (data as Data)?.node?.list;

test("the schema's connections are found", () => {
  expect(connections.map(({ owner, field }) => `${owner}.${field.name}`)).toEqual(
    expect.arrayContaining(["Query.feed", "Comment.replies"]),
  );
});

for (const { owner, field } of connections) {
  const name = `${owner}.${field.name}`;

  function queryOf(selection: string): TypedDocumentNode<Data> {
    const parameters = field.args
      .map((arg) => `$${arg.name}: ${arg.type.toString()}${arg.name === "text" ? ' = "friend"' : ""}`)
      .join(" ");
    const args = field.args.map((arg) => `${arg.name}: $${arg.name}`).join(" ");
    const list = `list: ${field.name}(${args}) { ${selection} }`;
    const id = world.owners[owner]?.id;
    if (owner !== "Query" && !id) throw new Error(`populate makes no ${owner}.`);
    return gql(
      `query (${parameters}) { ${id ? `node(id: "${id}") { id ... on ${owner} { ${list} } }` : list} }`,
    );
  }

  test(`the cache joins the pages of ${name}, and keeps a list for each of its other arguments`, async () => {
    const { client, replies } = apolloAs(forServices.includes(name) ? world.service : world.viewer.token);
    const query = queryOf(`edges { cursor node { id } } nodes { id }
      pageInfo { startCursor endCursor hasPreviousPage hasNextPage }`);
    const ask = async (variables: object) => listIn((await client.query({ query, variables })).data);
    const lastReply = () => listIn(replies.at(-1));

    // Notifications, events and the words for search are made in the background.
    await expect(async () => {
      await client.query({ query, variables: { first: 1 }, fetchPolicy: "network-only" });
      expect(lastReply()?.pageInfo.hasNextPage, `populate makes two entries for ${name}`).toBe(true);
    }).toPass({ timeout: 20_000 });
    const top = lastReply();
    const after = top?.pageInfo.endCursor;
    await client.watchQuery({ query, variables: { first: 1 } }).fetchMore({ variables: { first: 2, after } });
    const next = lastReply();
    if (!top || !next) throw new Error("A page is null.");
    expect(next.edges).not.toHaveLength(0);
    const joined = {
      edges: [...top.edges, ...next.edges],
      nodes: [...top.nodes, ...next.nodes],
      pageInfo: { ...next.pageInfo, startCursor: top.pageInfo.startCursor, hasPreviousPage: false },
    };
    const held = () => listIn(client.readQuery({ query, variables: { first: 1 } }));
    expect(held()).toMatchObject(joined);

    // Each of these is another question, which must reach the server and leave the first list alone.
    const others = field.args
      .filter((arg) => !["first", "after"].includes(arg.name) && !feedPaging.includes(`${name}(${arg.name})`))
      .map((arg) => ({ first: 1, [arg.name]: otherValue(arg) }));
    for (const variables of others) {
      const before = replies.length;
      const answer = await ask(variables);
      expect(replies, JSON.stringify(variables)).toHaveLength(before + 1);
      expect(answer).toEqual(lastReply());
      expect(held(), JSON.stringify(variables)).toMatchObject(joined);
    }

    // So is a preview, which selects no edges.
    const preview = await client.query({ query: queryOf("nodes { id }"), variables: { first: 1 } });
    expect(listIn(preview.data)?.nodes).toHaveLength(1);
    expect(held()).toMatchObject(joined);

    // A query for a later page gets that page, and never the list from its top.
    expect(await ask({ first: 2, after })).toEqual(lastReply());
    await client.clearStore();
    expect(await ask({ first: 2, after })).toEqual(lastReply());
    expect(held()).toBeUndefined();
  });
}
