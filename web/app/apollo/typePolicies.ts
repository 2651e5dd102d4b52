import type { ApolloCache, FieldFunctionOptions, FieldPolicy, Reference, TypePolicies } from "@apollo/client";
import { canonicalStringify } from "@apollo/client/utilities";
import { Kind } from "graphql";

/** The arguments that choose a page. Every other one, such as `filter`, `ranking` or `params`, chooses a list. */
interface PageArgs {
  first?: number | null;
  after?: string | null;
  cursor?: { minTime: number; offset: number } | null;
  last?: number | null;
  before?: string | null;
}

interface StoredEdge {
  cursor?: string;
  node: Reference;
  repost?: { createdAt: string } | null;
}

/** A connection as the cache holds it. It has only the fields that the query selected. */
interface StoredList {
  edges?: StoredEdge[];
  nodes?: Reference[];
  pageInfo?: {
    startCursor?: string | null;
    endCursor?: string | null;
    hasPreviousPage?: boolean;
    hasNextPage?: boolean;
  };
  minTime?: number;
  offset?: number;
  nextCursor?: string;
  /** The cursor that the list's first page was asked for with. It is undefined for a list that starts at the top. */
  origin?: string;
}

type CacheReader = Pick<FieldFunctionOptions, "readField" | "canRead">;

const originOf = ({ after, before, cursor }: PageArgs) =>
  [after, before, cursor && `${cursor.minTime} ${cursor.offset}`].find(Boolean) ?? undefined;

/** Gives all the pages of one list the same key in the cache. */
const listKey: FieldPolicy["keyArgs"] = (args, { field }) => {
  const { first, after, cursor, last, before, ...filters } = (args ?? {}) as PageArgs;
  // A query without edges, such as a preview or a count, must not replace the pages of a long list.
  const lacksEdges = field?.selectionSet?.selections.every(
    (selection) => selection.kind === Kind.FIELD && selection.name.value !== "edges",
  );
  // `last` without `before`, or `before` with a forward argument, gives a page that may not touch the others.
  const detached = before ? first != null || after || cursor : last != null;
  return canonicalStringify(lacksEdges || detached ? { onePage: args } : filters);
};

/** Tells the feed's entries apart. A cursor cannot: an entry's live event has another cursor than its edge. */
const entryKey = (edge: StoredEdge) => `${edge.node.__ref} ${edge.repost?.createdAt ?? ""}`;

/**
 * Adds entries to those that are held, each once and newest first. A late entry can belong below the last one
 * held. If there are more pages, it is left for the page that it is on.
 */
function mergeByTime<Edge>(
  held: readonly Edge[],
  added: readonly Edge[],
  hasNextPage: boolean,
  describe: (edge: Edge) => { key: string; time: string | undefined },
) {
  function timeOf(edge: Edge) {
    const { time } = describe(edge);
    if (!time) throw new Error("To merge new feed entries, select createdAt on each node and repost.");
    return Date.parse(time);
  }
  const keys = new Set(held.map((edge) => describe(edge).key));
  const bottom = held.at(-1);
  const oldest = hasNextPage && bottom ? timeOf(bottom) : -Infinity;
  const fresh = added.filter((edge) => !keys.has(describe(edge).key) && timeOf(edge) >= oldest);
  return [...fresh, ...held].sort((a, b) => timeOf(b) - timeOf(a));
}

/** Adds a page that was asked for with `after` or `cursor` to the end of a list. */
function appendPage(list: StoredList, page: StoredList, { after, cursor }: PageArgs): StoredList {
  let held = list.edges ?? [];
  const followsEnd = cursor
    ? cursor.minTime === list.minTime && cursor.offset === list.offset
    : after === list.pageInfo?.endCursor || after === list.nextCursor;
  if (!followsEnd) {
    const place = held.findIndex((edge) => after && edge.cursor === after);
    // The list was replaced while this page was on its way, so adding the page would leave a hole.
    if (place < 0) return list;
    held = held.slice(0, place + 1);
  }
  const pageInfo = page.pageInfo && {
    ...page.pageInfo,
    // These two describe the top of the list, which a later page does not change.
    startCursor: list.pageInfo?.startCursor,
    hasPreviousPage: list.pageInfo?.hasPreviousPage,
    endCursor: page.pageInfo.endCursor ?? list.pageInfo?.endCursor,
  };
  return { ...list, ...page, pageInfo, edges: [...held, ...(page.edges ?? [])] };
}

/** Adds a page of the feed that was asked for with `before`. The end of the list stays as it is. */
function catchUp(list: StoredList, page: StoredList, before: string, { readField, canRead }: CacheReader) {
  const fromStart = before === list.pageInfo?.startCursor;
  if (!fromStart && !list.edges?.some((edge) => edge.cursor === before)) return list;
  const held = (list.edges ?? []).filter((edge) => canRead(edge.node));
  const edges = mergeByTime(held, page.edges ?? [], list.pageInfo?.hasNextPage ?? true, (edge) => ({
    key: entryKey(edge),
    time: edge.repost ? edge.repost.createdAt : readField<string>("createdAt", edge.node),
  }));
  // Only a reply to the startCursor has everything that is new, so only that reply may move it on.
  const startCursor = (fromStart ? page.pageInfo?.startCursor : null) ?? list.pageInfo?.startCursor;
  const hasPreviousPage = page.pageInfo?.hasPreviousPage;
  return { ...list, edges, pageInfo: { ...list.pageInfo, startCursor, hasPreviousPage } };
}

/** The policy of every connection. It joins the pages of a list, which must select `edges`. */
const pages: FieldPolicy<StoredList | null> = {
  keyArgs: listKey,

  merge(list, page, options) {
    const args = (options.args ?? {}) as PageArgs;
    const origin = originOf(args);
    if (!page) return page;
    if (!list || !origin || origin === list.origin) return { ...page, origin };
    if (args.before) return catchUp(list, page, args.before, options);
    const joined = appendPage(list, page, args);
    if (options.fieldName !== "feed") return joined;
    // An entry that arrives in the very millisecond of the cursor can make the next page repeat another.
    return { ...joined, edges: [...new Map(joined.edges?.map((edge) => [entryKey(edge), edge])).values()] };
  },

  read(list, { args, canRead }) {
    if (!list) return list;
    // A query that starts somewhere else is not answered by this list, so it goes to the server.
    if (originOf(args ?? {}) !== list.origin) return undefined;
    if (!list.edges) return list;
    // Evicting a deleted object leaves its edge behind.
    const edges = list.edges.filter((edge) => !("node" in (edge as object)) || canRead(edge.node));
    return { ...list, edges, nodes: list.nodes && edges.map((edge) => edge.node) };
  },
};

/** Reads as null once its object is evicted, as the server would answer. */
const nullOnceDeleted: FieldPolicy<Reference | null> = {
  read: (existing, { canRead }) => existing && (canRead(existing) ? existing : null),
};

export const typePolicies: TypePolicies = {
  Query: {
    fields: {
      node: { ...nullOnceDeleted, keyArgs: ["id"] },
      feed: pages,
      rankedFeed: pages,
      posts: pages,
      searchPosts: pages,
      notifications: pages,
      mutedUsers: pages,
      blockedUsers: pages,
      followRequests: pages,
      events: pages,
      reports: pages,
      hiddenPosts: pages,
      suspendedUsers: pages,
    },
  },
  User: {
    fields: {
      posts: pages,
      likedPosts: pages,
      bookmarks: pages,
      followers: pages,
      followees: pages,
      commonFollowees: pages,
    },
  },
  Topic: { fields: { posts: pages, followers: pages } },
  Group: { fields: { posts: pages, followers: pages, admins: pages, bannedUsers: pages } },
  Blog: { fields: { comments: pages, likers: pages } },
  Question: { fields: { comments: pages, likers: pages, followers: pages } },
  Comment: { fields: { subject: nullOnceDeleted, replyTo: nullOnceDeleted, replies: pages, likers: pages } },
  Notification: { fields: { subject: nullOnceDeleted } },
};

/** Takes a post that the viewer has dismissed out of every ranked list. The other lists keep it. */
export function dropFromRankedLists(cache: ApolloCache, postId: string) {
  cache.modify<{ rankedFeed: StoredList | null }>({
    fields: {
      rankedFeed(list, { readField, isReference }) {
        if (!list || isReference(list)) return list;
        const stays = (post: Reference) => readField("id", post) !== postId;
        return {
          ...list,
          edges: list.edges?.filter((edge) => stays(edge.node)),
          nodes: list.nodes?.filter(stays),
        };
      },
    },
  });
}

/** An edge of the feed as a query or a live event returns it. */
export interface FeedEntry {
  node: { id: string; createdAt: string };
  repost?: { createdAt: string } | null;
}

/** Returns a query's feed with the edge of a live event in its place, unless the feed has that entry already. */
export function withLiveEntry<Feed extends { edges: FeedEntry[]; pageInfo: { hasNextPage: boolean } }>(
  feed: Feed,
  edge: Feed["edges"][number],
): Feed {
  const edges = mergeByTime(feed.edges, [edge], feed.pageInfo.hasNextPage, ({ node, repost }) => ({
    key: `${node.id} ${repost?.createdAt ?? ""}`,
    time: (repost ?? node).createdAt,
  }));
  return { ...feed, edges };
}
