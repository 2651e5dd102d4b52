import type { ReactNode } from "react";
import { useList } from "../../apollo/useList";
import { graphql } from "../../generated";
import type { PostFilter, PostKind } from "../../generated/graphql";
import { PostCard } from "../post/PostCard";
import { PagedList } from "../ui/PagedList";
import { NewPostsBar } from "./NewPostsBar";

const FeedQuery = graphql(`
  query Feed($kinds: [PostKind!], $filter: PostFilter, $first: Int = 20, $cursor: FeedCursor) {
    feed(
      first: $first
      cursor: $cursor
      kinds: $kinds
      filter: $filter
      includeOwn: true
      includeReposts: true
    ) {
      minTime
      offset
      edges {
        cursor
        repost {
          ...RepostedBy
        }
        node {
          ...PostCard
        }
      }
      pageInfo {
        ...Paging
        startCursor
      }
    }
  }
`);

interface Props {
  kinds?: PostKind[];
  filter?: PostFilter;
  /** What stands above the posts. */
  children: (isEmpty: boolean) => ReactNode;
}

/** The viewer's feed, or the part of it that `kinds` and `filter` leave. Give it a new key when they change. */
export function Feed({ kinds, filter, children }: Props) {
  const query = useList(FeedQuery, { kinds, filter }, (data) => data.feed, {
    next: ({ minTime, offset }) => ({ cursor: { minTime, offset } }),
    // Coming back shows the posts already read; the bar tells of anything newer.
    fromTopOf: ({ edges: [top] }) =>
      top && { cursor: { minTime: Date.parse((top.repost ?? top.node).createdAt), offset: 0 } },
  });
  const feed = query.list;
  return (
    <>
      {feed && <NewPostsBar key={feed.pageInfo.startCursor} kinds={kinds} filter={filter} feed={feed} />}
      {children(feed?.edges.length === 0)}
      <PagedList query={query}>{(post, { repost }) => <PostCard post={post} repost={repost} />}</PagedList>
      {feed && feed.edges.length > 0 && !feed.pageInfo.hasNextPage && (
        <p className="muted center">You have reached the end.</p>
      )}
    </>
  );
}
