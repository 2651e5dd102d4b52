import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";
import { onTokenChange } from "../../token";
import { PopularPosts } from "./PopularPosts";
import { Suggestions } from "./Suggestions";

/** Whether the user has begun to follow suggestions. Outside React, so that it outlasts a look at a profile. */
const choosing = makeVar(false);
onTokenChange(() => choosing(false));

/** Suggestions for an empty feed. The first follow fills the feed, but they stay until the user is done. */
export function GettingStarted({ feedIsEmpty }: { feedIsEmpty: boolean }) {
  const isChoosing = useReactiveVar(choosing);
  if (!feedIsEmpty && !isChoosing) return null;
  return (
    <>
      <div
        className="stack"
        onClick={(event) => (event.target as Element).closest("button") && choosing(true)}
      >
        <Suggestions />
      </div>
      {feedIsEmpty ? (
        <PopularPosts />
      ) : (
        <button className="middle" onClick={() => choosing(false)}>
          Hide suggestions
        </button>
      )}
    </>
  );
}
