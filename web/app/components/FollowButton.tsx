import { useMutation } from "@apollo/client/react";
import { useLocation } from "wouter";
import { graphql } from "../generated";
import type { FollowStateFragment } from "../generated/graphql";
import { useViewer } from "../useViewer";
import { ErrorNote } from "./Status";

graphql(`
  fragment FollowState on Followable {
    id
    followerCount
    viewerIsFollowing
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

/** Follows a user or a question. Counts change at the click, and change back if the server refuses. */
export function FollowButton({ target }: { target: FollowStateFragment }) {
  const viewer = useViewer();
  const [, navigate] = useLocation();
  const following = target.viewerIsFollowing;
  const [send, { client, loading, error }] = useMutation(following ? Unfollow : Follow);
  if (viewer?.id === target.id) return null;

  async function toggle() {
    if (viewer === null) navigate("/sign-in");
    // Two requests in flight could reach the server in either order.
    if (!viewer || loading) return;
    const step = following ? -1 : 1;
    const { data } = await send({
      variables: { id: target.id },
      optimisticResponse: {
        result: {
          __typename: "FollowPayload",
          target: { ...target, viewerIsFollowing: !following, followerCount: target.followerCount + step },
          viewer: {
            ...viewer,
            followeeCount: viewer.followeeCount + (target.__typename === "User" ? step : 0),
          },
        },
      },
    });
    if (!data) return;
    // A follow brings older posts too, so the feed is fetched anew.
    client.cache.evict({ fieldName: "feed" });
    client.cache.evict({ id: client.cache.identify(target), fieldName: "followers" });
  }

  return (
    <>
      <button className={following ? undefined : "primary"} onClick={() => void toggle()}>
        {following ? "Following" : "Follow"}
      </button>
      <ErrorNote error={error} />
    </>
  );
}
