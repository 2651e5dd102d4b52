import { useAction } from "../../apollo/useAction";
import { graphql } from "../../generated";
import type { AvatarFragment, MembersFragment } from "../../generated/graphql";
import { useViewer } from "../../useViewer";
import { Followers } from "../people/Followers";
import { PersonRow } from "../people/Person";
import { RemoveFollower } from "../people/RemoveFollowerButton";
import { confirmed } from "../ui/Confirmation";
import { Menu } from "../ui/Menu";
import { PassingError } from "../ui/Status";
import { SetGroupBan } from "./Bans";

graphql(`
  fragment Members on Group {
    id
    viewerIsAdmin
    admins(first: 100) {
      nodes {
        id
      }
    }
  }
`);

const SetGroupAdmin = graphql(`
  mutation SetGroupAdmin($groupId: ID!, $id: ID!, $on: Boolean!) {
    setGroupAdmin(groupId: $groupId, userId: $id, on: $on) {
      changed
    }
  }
`);

/** A group's members, whom its admins can appoint, remove and ban. */
export function Members({ group }: { group: MembersFragment }) {
  return <Followers id={group.id} card={(user) => <Member group={group} user={user} />} />;
}

function Member({ group, user }: { group: MembersFragment; user: AvatarFragment }) {
  const isViewer = useViewer()?.id === user.id;
  const { run, error } = useAction();
  const isAdmin = group.admins.nodes.some(({ id }) => id === user.id);
  const isLastAdmin = isAdmin && group.admins.nodes.length === 1;
  const variables = { groupId: group.id, id: user.id };

  async function setAdmin(on: boolean) {
    const question = {
      title: "Step down?",
      text: "Only another admin can appoint you again.",
      verb: "Step down",
    };
    if (!isViewer || (await confirmed(question))) await run(SetGroupAdmin, { ...variables, on });
  }

  async function remove() {
    const text = "Their posts stay, and they may join or ask again.";
    if (await confirmed({ title: `Remove @${user.handle}?`, text, verb: "Remove" }))
      await run(RemoveFollower, variables);
  }

  async function ban() {
    const text = "They leave the group, and cannot join or comment until you lift the ban.";
    if (await confirmed({ title: `Ban @${user.handle}?`, text, verb: "Ban" }))
      await run(SetGroupBan, { ...variables, on: true });
  }

  return (
    <article className="card">
      <PersonRow user={user}>
        {isAdmin && <span className="tag">Admin</span>}
        {group.viewerIsAdmin && !isLastAdmin && (
          <Menu name={`Manage ${user.name}`}>
            <button onClick={() => void setAdmin(!isAdmin)}>
              {isViewer ? "Step down" : isAdmin ? "Dismiss as admin" : "Make admin"}
            </button>
            {!isViewer && (
              <>
                <button onClick={() => void remove()}>Remove</button>
                <button className="danger" onClick={() => void ban()}>
                  Ban
                </button>
              </>
            )}
          </Menu>
        )}
        <PassingError error={error} />
      </PersonRow>
    </article>
  );
}
