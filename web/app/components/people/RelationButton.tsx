import { useAction } from "../../apollo/useAction";
import { graphql } from "../../generated";
import type { BlockStateFragment, RelationFragment } from "../../generated/graphql";
import { confirmed } from "../ui/Confirmation";
import { PassingError } from "../ui/Status";

graphql(`
  fragment Relation on User {
    id
    name
    viewerHasMuted
    viewerHasBlocked
    viewerCanFollow
  }

  fragment BlockState on User {
    isPrivate
    viewerHasBlocked
    viewerCanSeePosts
  }
`);

/** Reports whether the viewer has blocked a user or is blocked by them. A private user's block does not show. */
export const hasBlock = (user: BlockStateFragment) =>
  user.viewerHasBlocked || (!user.isPrivate && !user.viewerCanSeePosts);

const Mute = graphql(`
  mutation Mute($id: ID!) {
    result: mute(userId: $id) {
      user {
        ...Relation
      }
    }
  }
`);

const Unmute = graphql(`
  mutation Unmute($id: ID!) {
    result: unmute(userId: $id) {
      user {
        ...Relation
      }
    }
  }
`);

const Block = graphql(`
  mutation Block($id: ID!) {
    result: block(userId: $id) {
      user {
        ...Relation
      }
    }
  }
`);

const Unblock = graphql(`
  mutation Unblock($id: ID!) {
    result: unblock(userId: $id) {
      user {
        ...Relation
      }
    }
  }
`);

const mutations = { Mute, Unmute, Block, Unblock };

/** Mutes or blocks a user, or undoes that. */
export function RelationButton({ user, relation }: { user: RelationFragment; relation: "mute" | "block" }) {
  const action =
    relation === "mute"
      ? user.viewerHasMuted
        ? "Unmute"
        : "Mute"
      : user.viewerHasBlocked
        ? "Unblock"
        : "Block";
  const { run, error } = useAction();

  async function press() {
    const text = "This ends the follows between you, and they no longer see your posts.";
    if (action === "Block" && !(await confirmed({ title: `Block ${user.name}?`, text, verb: "Block" })))
      return;
    await run(mutations[action], { id: user.id });
  }

  return (
    <>
      <button className="quiet" onClick={() => void press()}>
        {action}
      </button>
      <PassingError error={error} />
    </>
  );
}
