import { useAction } from "../../apollo/useAction";
import { graphql } from "../../generated";
import type { AvatarFragment } from "../../generated/graphql";
import { confirmed } from "../ui/Confirmation";
import { PassingError } from "../ui/Status";

export const RemoveFollower = graphql(`
  mutation RemoveFollower($id: ID!, $groupId: ID) {
    removeFollower(userId: $id, groupId: $groupId) {
      changed
    }
  }
`);

/** Ends a user's follow of the viewer. */
export function RemoveFollowerButton({ user }: { user: AvatarFragment }) {
  const { run, error } = useAction();
  async function remove() {
    const title = `Remove @${user.handle} from your followers?`;
    const text = "They are not told. If your account is private, they no longer see your posts.";
    if (await confirmed({ title, text, verb: "Remove" })) await run(RemoveFollower, { id: user.id });
  }
  return (
    <>
      <button className="quiet push" onClick={() => void remove()}>
        Remove
      </button>
      <PassingError error={error} />
    </>
  );
}
