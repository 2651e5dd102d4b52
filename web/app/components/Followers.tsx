import { useQuery } from "@apollo/client/react";
import { graphql } from "../generated";
import { PagedList } from "./PagedList";
import { Pending } from "./Status";
import { UserCard } from "./UserCard";

const FollowersQuery = graphql(`
  query Followers($id: ID!, $after: String) {
    node(id: $id) {
      id
      ... on Followable {
        followers(after: $after) {
          edges {
            cursor
            node {
              ...UserCard
            }
          }
          pageInfo {
            ...Paging
          }
        }
      }
    }
  }
`);

/** The followers of a user or a question. */
export function Followers({ id }: { id: string }) {
  const query = useQuery(FollowersQuery, { variables: { id } });
  const data = query.data ?? query.previousData;
  if (!data) return <Pending query={query} />;
  if (!data.node || !("followers" in data.node)) return null;
  return (
    <PagedList
      className="grid"
      list={data.node.followers}
      more={(after) => query.fetchMore({ variables: { after } })}
      empty="No followers yet."
    >
      {(user) => <UserCard user={user} />}
    </PagedList>
  );
}
