import { useList } from "../apollo/useList";
import { PostCard } from "../components/post/PostCard";
import { PagedList } from "../components/ui/PagedList";
import { Title } from "../components/ui/Title";
import { graphql } from "../generated";

const QuestionsQuery = graphql(`
  query Questions($first: Int = 20, $after: String) {
    posts(kinds: [QUESTION], withoutMuted: true, first: $first, after: $after) {
      edges {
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

export function QuestionsPage({ title = "Latest questions" }) {
  const query = useList(QuestionsQuery, {}, (data) => data.posts);
  return (
    <>
      <Title>{title}</Title>
      <h1>Latest questions</h1>
      <PagedList query={query} empty="Nobody has asked anything yet.">
        {(post) => <PostCard post={post} />}
      </PagedList>
    </>
  );
}
