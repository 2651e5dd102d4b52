import { useSubscription } from "@apollo/client/react";
import { useState } from "react";
import { count } from "../format";
import { graphql } from "../generated";
import type { PostKind } from "../generated/graphql";

const FeedEntryAdded = graphql(`
  subscription FeedEntryAdded($kinds: [PostKind!], $after: String) {
    feedEntryAdded(kinds: $kinds, after: $after) {
      edge {
        node {
          id
        }
      }
    }
  }
`);

interface Props {
  kinds: PostKind[] | undefined;
  /** The feed as it is shown, newest first. */
  edges: { cursor: string; node: { id: string } }[];
  onShow: () => void;
}

/** Counts the posts that have come since the feed was fetched, without moving what the user reads. */
export function NewPostsBar({ kinds, edges, onShow }: Props) {
  const [arrived, setArrived] = useState<ReadonlySet<string>>(new Set());
  useSubscription(FeedEntryAdded, {
    // `after` brings what was published before the socket opened, or while it was down.
    variables: { kinds, after: edges[0]?.cursor },
    fetchPolicy: "no-cache",
    ignoreResults: true,
    onData({ data: { data } }) {
      if (data) setArrived((ids) => new Set(ids).add(data.feedEntryAdded.edge.node.id));
    },
  });

  // A live event and a page can bring the same post.
  const unseen = arrived.size - edges.filter((edge) => arrived.has(edge.node.id)).length;

  function show() {
    setArrived(new Set());
    onShow();
  }

  return (
    <div className="new-posts" aria-live="polite">
      {unseen > 0 && (
        <button className="primary" onClick={show}>
          Show {count(unseen, "new post")}
        </button>
      )}
    </div>
  );
}
