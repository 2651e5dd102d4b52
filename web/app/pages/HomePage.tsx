import { Link } from "wouter";
import { useList } from "../apollo/useList";
import { Choice } from "../components/Choice";
import { Composer } from "../components/Composer";
import { Discover } from "../components/Discover";
import { NewPostsBar } from "../components/NewPostsBar";
import { PagedList } from "../components/PagedList";
import { PostCard } from "../components/PostCard";
import { Title } from "../components/Title";
import { graphql } from "../generated";
import type { PostKind } from "../generated/graphql";
import { useChoice } from "../useChoice";

const FeedQuery = graphql(`
  query Feed($kinds: [PostKind!], $first: Int = 20, $cursor: FeedCursor) {
    feed(first: $first, cursor: $cursor, kinds: $kinds, includeOwn: true, includeReposts: true) {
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

const filters = { All: undefined, Blogs: ["BLOG"], Questions: ["QUESTION"] } satisfies Record<
  string,
  PostKind[] | undefined
>;

export function HomePage() {
  const filter = useChoice(["All", "Blogs", "Questions"]);
  return (
    <>
      <Title>Your feed</Title>
      <Composer />
      <div className="row">
        <h1 className="grow">Your feed</h1>
        <Choice {...filter} />
      </div>
      <Feed key={filter.value} kinds={filters[filter.value]} />
    </>
  );
}

function Feed({ kinds }: { kinds: PostKind[] | undefined }) {
  const query = useList(FeedQuery, { kinds }, (data) => data.feed, {
    next: ({ minTime, offset }) => ({ cursor: { minTime, offset } }),
    // Coming back shows the posts already read; the bar tells of anything newer.
    fromTopOf: ({ edges: [top] }) =>
      top && { cursor: { minTime: Date.parse((top.repost ?? top.node).createdAt), offset: 0 } },
  });
  const feed = query.list;
  return (
    <>
      {feed && <NewPostsBar key={feed.pageInfo.startCursor} kinds={kinds} feed={feed} />}
      <PagedList
        query={query}
        empty={
          <>
            Nothing here yet. <Link href="/search">Find people and topics</Link> to follow.
          </>
        }
      >
        {(post, { repost }) => <PostCard post={post} repost={repost} />}
      </PagedList>
      {!kinds && feed?.edges.length === 0 && <Discover />}
      {feed && feed.edges.length > 0 && !feed.pageInfo.hasNextPage && (
        <p className="muted center">You have reached the end.</p>
      )}
    </>
  );
}
