import { useQuery } from "@apollo/client/react";
import { useList } from "../apollo/useList";
import { Composer } from "../components/compose/Composer";
import { TopicCard } from "../components/feed/TopicCard";
import { PostCard } from "../components/post/PostCard";
import { PagedList } from "../components/ui/PagedList";
import { NotFound, Pending } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import { graphql } from "../generated";
import { useToken } from "../token";
import { useRevisit } from "../visit";

const TopicQuery = graphql(`
  query Topic($id: ID!) {
    topic(id: $id) {
      ...TopicCard
    }
  }
`);

const TopicPostsQuery = graphql(`
  query TopicPosts($id: ID!, $first: Int = 20, $after: String) {
    topic(id: $id) {
      id
      posts(first: $first, after: $after) {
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
  }
`);

export function TopicPage({ id }: { id: string }) {
  const signedIn = useToken() !== null;
  const query = useQuery(TopicQuery, { variables: { id } });
  const posts = useList(TopicPostsQuery, { id }, ({ topic }) => topic?.posts);
  useRevisit(query.refetch);
  if (!query.data) return <Pending query={query} />;
  const { topic } = query.data;
  if (!topic) return <NotFound>There is no such topic.</NotFound>;
  return (
    <>
      <Title>{topic.name}</Title>
      <TopicCard topic={topic} heading="h1" />
      {signedIn && <Composer topic={topic} />}
      <PagedList query={posts} empty="No posts about this yet.">
        {(post) => <PostCard post={post} />}
      </PagedList>
    </>
  );
}
