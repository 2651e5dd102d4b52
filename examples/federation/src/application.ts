// The application's subgraph. It never calls Feedline: the gateway joins the two.
import { buildSubgraphSchema } from "@apollo/subgraph";
import { parse } from "graphql";
import { createYoga, type YogaInitialContext } from "graphql-yoga";
import { readFileSync } from "node:fs";
import { posts, users, type Post } from "./sample.ts";
import { userIdOf } from "./tokens.ts";

const find = <Row extends { id: string }>(rows: Row[], id: unknown) => rows.find((row) => row.id === id);

const resolvers = {
  Query: {
    viewer: async (_: unknown, __: unknown, context: unknown) =>
      find(users, await userIdOf((context as YogaInitialContext).request.headers.get("authorization"))),
    node: (_: unknown, { id }: { id: string }) => find(users, id) ?? find(posts, id),
    posts: (_: unknown, { first }: { first: number }) => ({
      nodes: posts.slice(0, Math.max(first, 0)),
      pageInfo: { hasNextPage: first < posts.length },
    }),
  },
  Post: {
    author: (post: Post) => find(users, post.authorId),
    // The key is enough. The gateway asks Feedline for the rest, for all the posts of a reply at once.
    social: (post: Post) => ({ externalId: post.id }),
  },
  FeedBlog: {
    post: (blog: { externalId: string | null }) => find(posts, blog.externalId),
  },
};

const typeDefs = parse(readFileSync(new URL("schema.graphql", import.meta.url), "utf8"));

export const application = createYoga({
  schema: buildSubgraphSchema({ typeDefs, resolvers }),
  graphiql: false,
  landingPage: false,
});
