import { useAction } from "../../apollo/useAction";
import { useList } from "../../apollo/useList";
import { graphql } from "../../generated";
import { PersonRow } from "../people/Person";
import { PagedList } from "../ui/PagedList";
import { PassingError } from "../ui/Status";

const BansQuery = graphql(`
  query Bans($id: ID!, $first: Int = 20, $after: String) {
    group(id: $id) {
      id
      bannedUsers(first: $first, after: $after) {
        edges {
          node {
            ...Avatar
          }
        }
        pageInfo {
          ...Paging
        }
      }
    }
  }
`);

export const SetGroupBan = graphql(`
  mutation SetGroupBan($groupId: ID!, $id: ID!, $on: Boolean!) {
    setGroupBan(groupId: $groupId, userId: $id, on: $on) {
      changed
    }
  }
`);

/** Those who are banned from a group that the viewer runs. */
export function Bans({ groupId }: { groupId: string }) {
  const query = useList(BansQuery, { id: groupId }, ({ group }) => group?.bannedUsers);
  const { run, error } = useAction();
  return (
    <>
      <PassingError error={error} />
      <PagedList query={query} empty="Nobody is banned.">
        {(user) => (
          <article className="card">
            <PersonRow user={user}>
              <button onClick={() => void run(SetGroupBan, { groupId, id: user.id, on: false })}>
                Lift ban
              </button>
            </PersonRow>
          </article>
        )}
      </PagedList>
    </>
  );
}
