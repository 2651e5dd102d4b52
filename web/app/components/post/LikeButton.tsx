import { useMutation } from "@apollo/client/react";
import { count } from "../../format";
import { graphql } from "../../generated";
import type { LikeStateFragment } from "../../generated/graphql";
import { useRequireSignIn } from "../../useRequireSignIn";
import { Icon } from "../ui/Icon";
import { PassingError } from "../ui/Status";

graphql(`
  fragment LikeState on Post {
    id
    likeCount
    viewerHasLiked
    viewerReaction
    reactions {
      reaction
      count
    }
  }
`);

export const Like = graphql(`
  mutation Like($id: ID!, $reaction: String) {
    result: like(postId: $id, reaction: $reaction) {
      post {
        ...LikeState
      }
    }
  }
`);

export const Unlike = graphql(`
  mutation Unlike($id: ID!) {
    result: unlike(postId: $id) {
      post {
        ...LikeState
      }
    }
  }
`);

export function LikeButton({ post, disabled }: { post: LikeStateFragment; disabled: boolean }) {
  const requireSignIn = useRequireSignIn();
  const liked = post.viewerHasLiked;
  const [send, { loading, error }] = useMutation(liked ? Unlike : Like);

  function toggle() {
    if (!requireSignIn() || loading) return;
    const expected = { ...post, viewerHasLiked: !liked, likeCount: post.likeCount + (liked ? -1 : 1) };
    void send({
      variables: { id: post.id },
      optimisticResponse: { result: { __typename: "PostPayload", post: expected } },
    });
  }

  return (
    <>
      <button
        className="quiet like"
        aria-pressed={liked}
        aria-label={`Like, ${count(post.likeCount, "like")}`}
        disabled={disabled}
        onClick={toggle}
      >
        <Icon name="heart" /> {post.likeCount}
      </button>
      <PassingError error={error} />
    </>
  );
}
