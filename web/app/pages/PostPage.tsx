import { useQuery } from "@apollo/client/react";
import { Followers } from "../components/people/Followers";
import { Comments, Conversation } from "../components/post/Comments";
import { PostCard } from "../components/post/PostCard";
import { Choice } from "../components/ui/Choice";
import { NotFound, Pending } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import { graphql } from "../generated";
import { useChoice } from "../useChoice";
import { useRevisit } from "../visit";

const PostQuery = graphql(`
  query Post($id: ID!) {
    node(id: $id) {
      id
      ... on Post {
        ...PostCard
        content
      }
      ...CommentRules
      ...Thread
    }
  }
`);

export function PostPage({ id }: { id: string }) {
  const choice = useChoice(["Comments", "Followers"]);
  const query = useQuery(PostQuery, { variables: { id } });
  useRevisit(query.refetch);
  if (!query.data) return <Pending query={query} />;
  const post = query.data.node;
  if (!post || !("content" in post)) return <NotFound>This post is gone, or never was.</NotFound>;
  return (
    <>
      <Title>{post.__typename === "Comment" ? `Comment by ${post.author.name}` : post.title}</Title>
      <PostCard post={post} content={post.content} />
      {post.__typename === "Question" && <Choice {...choice} />}
      {post.__typename === "Question" && choice.value === "Followers" ? (
        <Followers id={id} />
      ) : post.__typename === "Comment" ? (
        <Conversation comment={post} />
      ) : (
        <Comments subject={post} />
      )}
    </>
  );
}
