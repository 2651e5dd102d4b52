import { gql, type ApolloClient, type TypedDocumentNode } from "@apollo/client";
import { defer, repeat } from "rxjs";
import { withLiveEntry, type FeedEntry } from "../../app/apollo/typePolicies";

type Edge = FeedEntry & { cursor: string };
type PageInfo = Record<"startCursor" | "endCursor", string> &
  Record<"hasPreviousPage" | "hasNextPage", boolean>;

const entry = "cursor repost { createdAt } node { id createdAt excerpt }";
const Feed: TypedDocumentNode<{ feed: { edges: Edge[]; pageInfo: PageInfo } }> = gql(`
  query Feed($after: String, $before: String) {
    feed(after: $after, before: $before, includeReposts: true) {
      edges { ${entry} }
      pageInfo { startCursor endCursor hasPreviousPage hasNextPage }
    }
  }`);
const EntryAdded: TypedDocumentNode<{ feedEntryAdded: { edge: Edge } }> = gql(`
  subscription EntryAdded($after: String) {
    feedEntryAdded(after: $after, includeReposts: true) { edge { ${entry} } }
  }`);

export async function watchFeed(client: ApolloClient) {
  await client.query({ query: Feed });
  const feed = client.watchQuery({ query: Feed }); // Subscribe to this to draw the list.
  const pageInfo = () => client.readQuery({ query: Feed })?.feed.pageInfo;
  return {
    feed,
    loadOlder: () => feed.fetchMore({ variables: { after: pageInfo()?.endCursor } }),
    loadNewer: async () => {
      do await feed.fetchMore({ variables: { before: pageInfo()?.startCursor } });
      while (pageInfo()?.hasPreviousPage);
    },
    listen: () => {
      let after = pageInfo()?.startCursor;
      return defer(() =>
        client.subscribe({ query: EntryAdded, variables: { after }, fetchPolicy: "no-cache" }),
      )
        .pipe(repeat({ delay: 1000 })) // A subscription that ends starts again from the last event.
        .subscribe(({ data }) => {
          if (!data) return;
          const { edge } = data.feedEntryAdded;
          after = edge.cursor;
          client.cache.updateQuery(
            { query: Feed },
            (held) => held && { feed: withLiveEntry(held.feed, edge) },
          );
        });
    },
  };
}
