import { useApolloClient } from "@apollo/client/react";
import { useState } from "react";
import { useAction } from "../../apollo/useAction";
import { graphql } from "../../generated";
import type { PostMenuFragment } from "../../generated/graphql";
import { useViewer } from "../../useViewer";
import { confirmed } from "../ui/Confirmation";
import { Menu } from "../ui/Menu";
import { PassingError } from "../ui/Status";
import { PinButton } from "./PinButton";
import { ReportDialog } from "./ReportDialog";

graphql(`
  fragment PostMenu on Post {
    id
    viewerCanDelete
    author {
      id
    }
    ... on Commentable {
      isPinned
      viewerHasMutedThread
      group {
        id
        viewerIsAdmin
      }
    }
  }
`);

const SetPinned = graphql(`
  mutation SetPinned($id: ID!, $on: Boolean!) {
    setPinned(postId: $id, on: $on) {
      post {
        ...PostMenu
      }
    }
  }
`);

const SetThreadMuted = graphql(`
  mutation SetThreadMuted($id: ID!, $on: Boolean!) {
    setThreadMuted(postId: $id, on: $on) {
      post {
        ...PostMenu
      }
    }
  }
`);

const DeletePost = graphql(`
  mutation DeletePost($id: ID!) {
    deletePost(id: $id) {
      subject {
        id
        commentCount
      }
    }
  }
`);

interface Props {
  post: PostMenuFragment;
  autoFocus: boolean;
  onEdit: () => void;
}

/** What the viewer may do with a post, beyond the buttons below it. */
export function PostMenu({ post, autoFocus, onEdit }: Props) {
  const viewer = useViewer();
  const { cache } = useApolloClient();
  const { run, error } = useAction();
  const [reporting, setReporting] = useState(false);
  if (!viewer) return null;
  const { id } = post;
  const isOwn = viewer.id === post.author.id;

  async function remove() {
    if (
      !(await confirmed({ title: "Delete this post?", text: "It cannot be brought back.", verb: "Delete" }))
    )
      return;
    // Evicting the post takes it out of every list.
    if (await run(DeletePost, { id }))
      cache.evict({ id: cache.identify({ __typename: post.__typename, id }) });
  }

  return (
    <>
      <Menu name="More actions" autoFocus={autoFocus}>
        {isOwn && <button onClick={onEdit}>Edit</button>}
        {post.__typename !== "Comment" && (
          <>
            {(post.group ? post.group.viewerIsAdmin : isOwn) && (
              <PinButton
                owner={post.group ?? post.author}
                isPinned={post.isPinned}
                onClick={() => void run(SetPinned, { id, on: !post.isPinned })}
              />
            )}
            <button onClick={() => void run(SetThreadMuted, { id, on: !post.viewerHasMutedThread })}>
              {post.viewerHasMutedThread ? "Unmute thread" : "Mute thread"}
            </button>
          </>
        )}
        {!isOwn && <button onClick={() => setReporting(true)}>Report</button>}
        {post.viewerCanDelete && (
          <button className="danger" onClick={() => void remove()}>
            Delete
          </button>
        )}
      </Menu>
      <PassingError error={error} />
      {reporting && <ReportDialog id={id} noun="post" onClose={() => setReporting(false)} />}
    </>
  );
}
