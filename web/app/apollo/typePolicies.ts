import type { FieldPolicy, Reference, TypePolicies } from "@apollo/client";
import { relayStylePagination } from "@apollo/client/utilities";
import type { FeedCursor } from "../generated/graphql";

/** A FeedConnection as the cache holds it. */
interface StoredFeed {
  edges: { node: Reference }[];
  minTime: number;
  offset: number;
}

/** Joins the pages of a feed that is paged by `cursor: { minTime, offset }`. */
const feed: FieldPolicy<StoredFeed | null> = {
  keyArgs: ["kinds", "includeOwn"],

  merge(existing, incoming, { args }) {
    const cursor = args?.cursor as FeedCursor | null | undefined;
    if (!cursor || !incoming) return incoming;
    // A page that was on its way while the feed was refreshed would leave a hole.
    if (cursor.minTime !== existing?.minTime || cursor.offset !== existing.offset)
      return existing as StoredFeed;
    // A post that enters the feed in the cursor's very millisecond makes the page repeat another.
    const held = new Set(existing.edges.map((edge) => edge.node.__ref));
    return {
      ...incoming,
      edges: [...existing.edges, ...incoming.edges.filter((e) => !held.has(e.node.__ref))],
    };
  },

  // Evicting a deleted post leaves its edge behind.
  read: (existing, { canRead }) =>
    existing && { ...existing, edges: existing.edges.filter((edge) => canRead(edge.node)) },
};

/** Reads as null once its object is evicted, as the server would answer. */
const nullOnceDeleted: FieldPolicy<Reference | null> = {
  read: (existing, { canRead }) => existing && (canRead(existing) ? existing : null),
};

// relayStylePagination merges `edges` but not `nodes`, so lists that page must select `edges`.
// Its argument names what makes a different list, as opposed to another page of the same one.
export const typePolicies: TypePolicies = {
  Query: {
    fields: {
      feed,
      node: nullOnceDeleted,
      posts: relayStylePagination(["kinds"]),
      notifications: relayStylePagination(["unreadOnly"]),
      mutedUsers: relayStylePagination(),
      blockedUsers: relayStylePagination(),
    },
  },
  User: {
    fields: {
      posts: relayStylePagination(["kinds"]),
      followers: relayStylePagination(),
      followees: relayStylePagination(["kind"]),
      commonFollowees: relayStylePagination(),
    },
  },
  Blog: { fields: { comments: relayStylePagination() } },
  Question: { fields: { comments: relayStylePagination(), followers: relayStylePagination() } },
  Comment: { fields: { subject: nullOnceDeleted } },
};
