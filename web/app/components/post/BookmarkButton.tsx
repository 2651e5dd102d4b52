import { useMutation } from "@apollo/client/react";
import { graphql } from "../../generated";
import type { BookmarkStateFragment } from "../../generated/graphql";
import { useRequireSignIn } from "../../useRequireSignIn";
import { Icon } from "../ui/Icon";
import { PassingError } from "../ui/Status";

graphql(`
  fragment BookmarkState on Post {
    id
    viewerHasBookmarked
  }
`);

const SetBookmark = graphql(`
  mutation SetBookmark($id: ID!, $on: Boolean!) {
    setBookmark(postId: $id, on: $on) {
      post {
        ...BookmarkState
      }
    }
  }
`);

export function BookmarkButton({ post }: { post: BookmarkStateFragment }) {
  const requireSignIn = useRequireSignIn();
  const [send, { loading, error }] = useMutation(SetBookmark);

  function toggle() {
    if (!requireSignIn() || loading) return;
    const on = !post.viewerHasBookmarked;
    void send({
      variables: { id: post.id, on },
      optimisticResponse: {
        setBookmark: { __typename: "PostPayload", post: { ...post, viewerHasBookmarked: on } },
      },
    });
  }

  return (
    <>
      <button
        className="quiet bookmark"
        aria-pressed={post.viewerHasBookmarked}
        aria-label="Bookmark"
        title="Bookmark"
        onClick={toggle}
      >
        <Icon name="bookmark" />
      </button>
      <PassingError error={error} />
    </>
  );
}
