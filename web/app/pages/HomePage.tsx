import { useQuery } from "@apollo/client/react";
import { useState } from "react";
import { Link } from "wouter";
import { Choice } from "../components/Choice";
import { Composer } from "../components/Composer";
import { NewPostsBar } from "../components/NewPostsBar";
import { PagedList } from "../components/PagedList";
import { PostCard } from "../components/PostCard";
import { Pending } from "../components/Status";
import { graphql } from "../generated";
import type { PostKind } from "../generated/graphql";

const FeedQuery = graphql(`
  query Feed($kinds: [PostKind!], $cursor: FeedCursor) {
    feed(first: 20, cursor: $cursor, kinds: $kinds, includeOwn: true) {
      minTime
      offset
      edges {
        cursor
        node {
          ...PostCard
        }
      }
      pageInfo {
        ...Paging
      }
    }
  }
`);

const filters = { All: undefined, Blogs: ["BLOG"], Questions: ["QUESTION"] } satisfies Record<
  string,
  PostKind[] | undefined
>;

export function HomePage() {
  const [filter, setFilter] = useState<keyof typeof filters>("All");
  return (
    <>
      <Composer />
      <div className="row">
        <h1 className="grow">Your feed</h1>
        <Choice name="Show" options={["All", "Blogs", "Questions"]} value={filter} onChange={setFilter} />
      </div>
      <Feed key={filter} kinds={filters[filter]} />
    </>
  );
}

function Feed({ kinds }: { kinds: PostKind[] | undefined }) {
  // Coming back shows the pages already read; the bar tells of anything newer.
  const query = useQuery(FeedQuery, { variables: { kinds }, fetchPolicy: "cache-first" });
  const feed = (query.data ?? query.previousData)?.feed;
  if (!feed) return <Pending query={query} />;

  // Starting again from the top leaves no hole, however many live events were missed.
  function showNewest() {
    scrollTo(0, 0);
    void query.refetch();
  }

  return (
    <>
      {query.error && <Pending query={query} />}
      <NewPostsBar key={feed.edges[0]?.cursor} kinds={kinds} edges={feed.edges} onShow={showNewest} />
      <PagedList
        list={feed}
        more={() =>
          query.fetchMore({ variables: { cursor: { minTime: feed.minTime, offset: feed.offset } } })
        }
        empty={
          <>
            Nothing here yet. Find people to follow among the <Link href="/questions">latest questions</Link>.
          </>
        }
      >
        {(post) => <PostCard post={post} />}
      </PagedList>
      {feed.edges.length > 0 && !feed.pageInfo.hasNextPage && (
        <p className="muted center">You have reached the end.</p>
      )}
    </>
  );
}
