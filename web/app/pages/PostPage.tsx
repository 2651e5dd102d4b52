import { useQuery } from "@apollo/client/react";
import { useState } from "react";
import { Choice } from "../components/Choice";
import { Comments } from "../components/Comments";
import { Followers } from "../components/Followers";
import { PostCard } from "../components/PostCard";
import { Empty, Pending } from "../components/Status";
import { graphql } from "../generated";

const PostQuery = graphql(`
  query Post($id: ID!) {
    node(id: $id) {
      id
      ... on Post {
        ...PostCard
        content
      }
    }
  }
`);

export function PostPage({ id }: { id: string }) {
  const [shown, setShown] = useState<"Comments" | "Followers">("Comments");
  const query = useQuery(PostQuery, { variables: { id } });
  if (!query.data) return <Pending query={query} />;
  const post = query.data.node;
  if (!post || !("content" in post)) return <Empty>This post is gone, or never was.</Empty>;
  return (
    <>
      <PostCard post={post} content={post.content} />
      {post.__typename === "Question" && (
        <Choice name="Show" options={["Comments", "Followers"]} value={shown} onChange={setShown} />
      )}
      {post.__typename !== "Comment" && (shown === "Comments" ? <Comments id={id} /> : <Followers id={id} />)}
    </>
  );
}
