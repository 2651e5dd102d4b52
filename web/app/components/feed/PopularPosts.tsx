import { useQuery } from "@apollo/client/react";
import { graphql } from "../../generated";
import { useRevisit } from "../../visit";
import { PostCard } from "../post/PostCard";
import { Section } from "../ui/Section";
import { Pending } from "../ui/Status";

const PopularPostsQuery = graphql(`
  query PopularPosts {
    rankedFeed(scope: EVERYONE, first: 10) {
      nodes {
        ...PostCard
      }
    }
  }
`);

export function PopularPosts() {
  const query = useQuery(PopularPostsQuery);
  useRevisit(query.refetch);
  if (!query.data) return <Pending query={query} />;
  return (
    <Section name="Popular posts" className="stack">
      {query.data.rankedFeed?.nodes.map((post) => (
        <PostCard key={post.id} post={post} />
      ))}
    </Section>
  );
}
