import { useQuery } from "@apollo/client/react";
import { PagedList } from "../components/PagedList";
import { PostCard } from "../components/PostCard";
import { Pending } from "../components/Status";
import { graphql } from "../generated";

const QuestionsQuery = graphql(`
  query Questions($after: String) {
    posts(kinds: [QUESTION], after: $after) {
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

export function QuestionsPage() {
  const query = useQuery(QuestionsQuery);
  return (
    <>
      <h1>Latest questions</h1>
      {query.data ? (
        <PagedList
          list={query.data.posts}
          more={(after) => query.fetchMore({ variables: { after } })}
          empty="Nobody has asked anything yet."
        >
          {(post) => <PostCard post={post} />}
        </PagedList>
      ) : (
        <Pending query={query} />
      )}
    </>
  );
}
