import type { DocumentNode, ErrorLike, OperationVariables, TypedDocumentNode } from "@apollo/client";
import { useQuery } from "@apollo/client/react";
import { useEffect, useEffectEvent, useState } from "react";
import { graphql } from "../generated";
import type { PagingFragment } from "../generated/graphql";
import { refresh, useVisit } from "../visit";

graphql(`
  fragment Paging on PageInfo {
    hasNextPage
    endCursor
  }
`);

export interface Edge {
  node: { id: string };
  repost?: { createdAt: string } | null;
}

/** Tells a list's entries apart. With reposts a post can be there twice, so such a list selects `repost`. */
export const entryId = (edge: Edge) => `${edge.node.id} ${edge.repost?.createdAt ?? ""}`;

export interface Connection<Entry = Edge> {
  edges: Entry[];
  pageInfo: PagingFragment & { startCursor?: string | null };
}

interface Paging<List> {
  /** The variables of the page that follows `list`, where `after` will not do. */
  next?: (list: List) => object;
  /**
   * For a list whose new entries wait for the reader: the variables of a page that begins where `list` does.
   * A visit that need not keep the reader's place starts such a list afresh.
   */
  fromTopOf?: (list: List) => object | undefined;
  /** A ranked list has a new order each time, so it is not fetched again while the reader keeps their place. */
  isRanked?: boolean;
}

const byEndCursor = (list: Connection) => ({ after: list.pageInfo.endCursor });

const pageSize = 20;
const maxPageSize = 100;

const ids = (list: Connection | null | undefined) => list?.edges.map(entryId) ?? [];

/**
 * A connection for `PagedList`. It shows what is cached at once, and at each visit fetches all of that
 * again. The query must take `$first`.
 */
export function useList<Data, Variables extends OperationVariables, List extends Connection>(
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  listOf: (data: Data) => List | null | undefined,
  { next = byEndCursor, fromTopOf, isRanked }: Paging<NoInfer<List>> = {},
) {
  const { client, data } = useQuery(query as DocumentNode, { variables, fetchPolicy: "cache-only" });
  const visit = useVisit();
  const [error, setError] = useState<ErrorLike>();
  const pick = (data: unknown) => (data ? listOf(data as Data) : undefined);
  const held = () => pick(client.readQuery({ query, variables }));

  async function fetchPage(page: object | undefined) {
    const reply = await client.query({
      query,
      variables: { ...variables, ...page },
      fetchPolicy: "no-cache",
    });
    return reply.data;
  }

  function store(page: object | undefined, data: Data) {
    client.cache.writeQuery({ query, variables: { ...variables, ...page }, data: data });
  }

  /** Fetches the list down to the last entry held. If that entry has gone, it stops 100 entries further on. */
  async function fetchAgain(list: List | null | undefined, signal: AbortSignal) {
    const pages: { page?: object; data: Data }[] = [];
    const seen = new Set<string>();
    let page: object | undefined;
    let size = Math.max(list?.edges.length ?? 0, pageSize);
    for (;;) {
      const start = page ?? (list && fromTopOf?.(list));
      const data = await fetchPage({ ...start, first: Math.min(size, maxPageSize) });
      pages.push({ page, data });
      const fetched = pick(data);
      // This page leaves out what is new, so catching up must still start from the old cursor.
      if (start && !page && fetched) fetched.pageInfo.startCursor = list?.pageInfo.startCursor;
      if (signal.aborted || !list || !fetched?.pageInfo.hasNextPage) return pages;

      for (const id of ids(fetched)) seen.add(id);
      const wanted = ids(held()); // The reader may have scrolled on meanwhile.
      const last = wanted.at(-1);
      if (!last || seen.has(last) || seen.size >= wanted.length + maxPageSize) return pages;
      const foundAny = ids(fetched).some((id) => wanted.includes(id));
      size = foundAny ? wanted.filter((id) => !seen.has(id)).length : maxPageSize;
      page = next(fetched);
    }
  }

  const load = useEffectEvent(async (signal: AbortSignal) => {
    if (isRanked && visit.keepPlace && held()) return;
    const afresh = (isRanked ?? fromTopOf) && !visit.keepPlace;
    const pages = await fetchAgain(afresh ? undefined : held(), signal);
    // Stored together, the pages replace the list without its ever being shorter.
    if (!signal.aborted) client.cache.batch({ update: () => pages.forEach((p) => store(p.page, p.data)) });
  });

  useEffect(() => {
    const running = new AbortController();
    const settle = (error?: unknown) => running.signal.aborted || setError(error as ErrorLike | undefined);
    load(running.signal).then(settle, settle);
    return () => running.abort();
  }, [visit]);

  const list = pick(data);
  return {
    list,
    error,
    refetch: () => refresh(visit),
    async fetchMore() {
      const page = list ? next(list) : undefined;
      store(page, await fetchPage(page));
    },
  };
}
