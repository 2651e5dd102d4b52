import { useLazyQuery, useMutation } from "@apollo/client/react";
import { useAction } from "../../apollo/useAction";
import { graphql } from "../../generated";
import type { FollowStateFragment } from "../../generated/graphql";
import { useRequireSignIn } from "../../useRequireSignIn";
import { useViewer } from "../../useViewer";
import { refresh } from "../../visit";
import { confirmed } from "../ui/Confirmation";
import { PassingError } from "../ui/Status";

graphql(`
  fragment FollowState on Followable {
    id
    followerCount
    viewerIsFollowing
    viewerCanFollow
    ... on User {
      name
      isPrivate
      viewerHasRequestedFollow
      ...BlockState
    }
    ... on Group {
      name
      isPrivate
      viewerHasRequestedFollow
    }
  }

  fragment FollowResult on FollowPayload {
    target {
      ...FollowState
    }
    viewer {
      id
      followeeCount
    }
  }
`);

const Follow = graphql(`
  mutation Follow($id: ID!) {
    result: follow(targetId: $id) {
      ...FollowResult
    }
  }
`);

const Unfollow = graphql(`
  mutation Unfollow($id: ID!) {
    result: unfollow(targetId: $id) {
      ...FollowResult
    }
  }
`);

/**
 * Follows a user, a question or a topic, or joins a group. Counts change at the click, and change back if the
 * server refuses.
 */
export function FollowButton({ target }: { target: FollowStateFragment }) {
  const requireSignIn = useRequireSignIn();
  const viewer = useViewer();
  const following = target.viewerIsFollowing;
  const [send, { loading, error }] = useMutation(following ? Unfollow : Follow);
  const request = useWithdrawRequest(target.id);
  const isGroup = target.__typename === "Group";
  const isPrivate = "isPrivate" in target && target.isPrivate;
  const requested = "isPrivate" in target && target.viewerHasRequestedFollow;
  // A visitor keeps the button, which leads to signing in.
  if (viewer && !target.viewerCanFollow && !following && !requested) return null;

  async function toggle() {
    // Two requests in flight could reach the server in either order.
    if (!requireSignIn() || loading) return;
    if (requested) return request.withdraw();
    if (isPrivate && following) {
      const verb = isGroup ? "Leave" : "Unfollow";
      const text = `This ${isGroup ? "group" : "account"} is private. To see its posts again, you will have to ask again.`;
      if (!(await confirmed({ title: `${verb} ${target.name}?`, text, verb }))) return;
    }
    const step = following ? -1 : 1;
    const { data } = await send({
      variables: { id: target.id },
      // Only the server knows what becomes of a request.
      optimisticResponse:
        viewer && !isPrivate
          ? {
              result: {
                __typename: "FollowPayload",
                target: {
                  ...target,
                  viewerIsFollowing: !following,
                  followerCount: target.followerCount + step,
                },
                viewer: {
                  ...viewer,
                  followeeCount: viewer.followeeCount + (target.__typename === "User" ? step : 0),
                },
              },
            }
          : undefined,
    });
    // A follow changes lists too: it brings older posts into the feed.
    if (data) refresh();
  }

  const [start, started] = isGroup ? [isPrivate ? "Ask to join" : "Join", "Joined"] : ["Follow", "Following"];
  return (
    <>
      <button className={following || requested ? undefined : "primary"} onClick={() => void toggle()}>
        {following ? started : requested ? "Requested" : start}
      </button>
      <PassingError error={error ?? request.error} />
    </>
  );
}

const FollowStateQuery = graphql(`
  query CurrentFollowState($id: ID!) {
    node(id: $id) {
      id
      ...FollowState
    }
  }
`);

/** `unfollow` would also end a follow that has just been accepted, so this first asks whether the request still waits. */
function useWithdrawRequest(id: string) {
  const [ask, asking] = useLazyQuery(FollowStateQuery, { fetchPolicy: "network-only", errorPolicy: "all" });
  const { run, error } = useAction();
  async function withdraw() {
    const node = (await ask({ variables: { id } }).retain()).data?.node;
    if (node && "isPrivate" in node && node.viewerHasRequestedFollow) await run(Unfollow, { id });
    else if (node) refresh();
  }
  return { withdraw, error: asking.error ?? error };
}
