import { useSubscription } from "@apollo/client/react";
import { useState } from "react";
import { entryId, type Connection } from "../../apollo/useList";
import { count } from "../../format";
import { graphql } from "../../generated";
import type { PostFilter, PostKind } from "../../generated/graphql";
import { useViewer } from "../../useViewer";
import { startAfresh, useRevisit } from "../../visit";

const FeedEntryAdded = graphql(`
  subscription FeedEntryAdded($kinds: [PostKind!], $filter: PostFilter, $after: String) {
    feedEntryAdded(kinds: $kinds, filter: $filter, includeOwn: true, includeReposts: true, after: $after) {
      edge {
        cursor
        repost {
          createdAt
          by {
            id
          }
        }
        node {
          id
          author {
            id
          }
        }
      }
    }
  }
`);

interface Props {
  kinds: PostKind[] | undefined;
  filter: PostFilter | undefined;
  /** The feed as it is shown. */
  feed: Connection;
}

/** Counts the posts that have come since the feed was fetched, without moving what the user reads. */
export function NewPostsBar({ kinds, filter, feed: { edges, pageInfo } }: Props) {
  const viewer = useViewer();
  // The id of each entry, and of the user who posted or reposted it.
  const [arrived, setArrived] = useState<Record<string, string>>({});
  const { restart } = useSubscription(FeedEntryAdded, {
    // `after` brings what was published before the socket opened, or while it was down.
    variables: { kinds, filter, after: pageInfo.startCursor },
    fetchPolicy: "no-cache",
    ignoreResults: true,
    onData({ data: { data } }) {
      const edge = data?.feedEntryAdded.edge;
      if (edge) setArrived((all) => ({ ...all, [entryId(edge)]: (edge.repost?.by ?? edge.node.author).id }));
    },
  });

  // Count again, since a follow, a mute or a deletion changes what is new.
  useRevisit(() => {
    setArrived({});
    restart();
  });

  // A live event and a page can bring the same post, and what the viewer wrote is no news to them.
  const shown = new Set(edges.map(entryId));
  const unseen = Object.entries(arrived).filter(([id, by]) => !shown.has(id) && by !== viewer?.id).length;

  // Starting afresh puts a late entry in its place by time, and brings in the older posts of a new follow.
  return (
    <div className="new-posts" aria-live="polite">
      {unseen > 0 && (
        <button className="primary" onClick={startAfresh}>
          Show {count(unseen, "new post")}
        </button>
      )}
    </div>
  );
}
