import { Link } from "wouter";
import { useList } from "../apollo/useList";
import { Composer } from "../components/compose/Composer";
import { GettingStarted } from "../components/feed/GettingStarted";
import { NewPostsBar } from "../components/feed/NewPostsBar";
import { PostCard } from "../components/post/PostCard";
import { Choice } from "../components/ui/Choice";
import { PagedList } from "../components/ui/PagedList";
import { Empty } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import { graphql } from "../generated";
import type { PostKind } from "../generated/graphql";
import { useChoice } from "../useChoice";
import { refresh } from "../visit";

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
      <Composer onPublished={() => refresh({ keepPlace: false })} />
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
      {feed?.edges.length === 0 && (
        <Empty>
          Nothing here yet. <Link href="/search">Find people and topics</Link> to follow.
        </Empty>
      )}
      {!kinds && <GettingStarted feedIsEmpty={feed?.edges.length === 0} />}
      <PagedList query={query}>{(post, { repost }) => <PostCard post={post} repost={repost} />}</PagedList>
      {feed && feed.edges.length > 0 && !feed.pageInfo.hasNextPage && (
        <p className="muted center">You have reached the end.</p>
      )}
    </>
  );
}
