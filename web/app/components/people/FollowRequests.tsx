import { useAction } from "../../apollo/useAction";
import { useList } from "../../apollo/useList";
import { graphql } from "../../generated";
import type { AvatarFragment } from "../../generated/graphql";
import { PagedList } from "../ui/PagedList";
import { PassingError } from "../ui/Status";
import { PersonRow } from "./Person";

const FollowRequestsQuery = graphql(`
  query FollowRequests($groupId: ID, $first: Int = 20, $after: String) {
    followRequests(groupId: $groupId, first: $first, after: $after) {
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
`);

const Accept = graphql(`
  mutation Accept($id: ID!, $groupId: ID) {
    acceptFollowRequest(userId: $id, groupId: $groupId) {
      changed
    }
  }
`);

const Reject = graphql(`
  mutation Reject($id: ID!, $groupId: ID) {
    rejectFollowRequest(userId: $id, groupId: $groupId) {
      changed
    }
  }
`);

/** Those who have asked to follow the viewer's private account, or to join a group that the viewer runs. */
export function FollowRequests({ groupId }: { groupId?: string }) {
  const query = useList(FollowRequestsQuery, { groupId }, (data) => data.followRequests);
  return (
    <PagedList query={query} empty={`Nobody is waiting to ${groupId ? "join" : "follow you"}.`}>
      {(user) => <FollowRequest user={user} groupId={groupId} />}
    </PagedList>
  );
}

function FollowRequest({ user, groupId }: { user: AvatarFragment; groupId: string | undefined }) {
  const { run, error } = useAction();
  const variables = { id: user.id, groupId };
  return (
    <article className="card">
      <PersonRow user={user}>
        <div className="row push">
          <button onClick={() => void run(Reject, variables)}>Reject</button>
          <button className="primary" onClick={() => void run(Accept, variables)}>
            Accept
          </button>
        </div>
        <PassingError error={error} />
      </PersonRow>
    </article>
  );
}
