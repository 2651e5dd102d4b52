import { useAction } from "../../apollo/useAction";
import { count } from "../../format";
import { graphql } from "../../generated";
import type { RepostStateFragment } from "../../generated/graphql";
import { useToken } from "../../token";
import { useRequireSignIn } from "../../useRequireSignIn";
import { Icon } from "../ui/Icon";
import { PassingError } from "../ui/Status";

graphql(`
  fragment RepostState on Post {
    id
    repostCount
    viewerHasReposted
    viewerCanRepost
  }
`);

const Repost = graphql(`
  mutation Repost($id: ID!) {
    result: repost(postId: $id) {
      post {
        ...RepostState
      }
    }
  }
`);

const Unrepost = graphql(`
  mutation Unrepost($id: ID!) {
    result: unrepost(postId: $id) {
      post {
        ...RepostState
      }
    }
  }
`);

export function RepostButton({ post }: { post: RepostStateFragment }) {
  const requireSignIn = useRequireSignIn();
  const signedIn = useToken() !== null;
  const { run, error } = useAction();
  // A visitor can repost nothing, but the button leads them to signing in.
  if (signedIn && !post.viewerCanRepost && !post.viewerHasReposted) return null;
  return (
    <>
      <button
        className="quiet repost"
        aria-pressed={post.viewerHasReposted}
        aria-label={`Repost, ${count(post.repostCount, "repost")}`}
        onClick={() =>
          void (requireSignIn() && run(post.viewerHasReposted ? Unrepost : Repost, { id: post.id }))
        }
      >
        <Icon name="repost" /> {post.repostCount}
      </button>
      <PassingError error={error} />
    </>
  );
}
