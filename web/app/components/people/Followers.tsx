import type { ReactNode } from "react";
import { useList } from "../../apollo/useList";
import { graphql } from "../../generated";
import type { UserCardFragment } from "../../generated/graphql";
import { PagedList } from "../ui/PagedList";
import { UserCard } from "./UserCard";

const FollowersQuery = graphql(`
  query Followers($id: ID!, $first: Int = 20, $after: String) {
    node(id: $id) {
      id
      ... on Followable {
        followers(first: $first, after: $after) {
          edges {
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

interface Props {
  id: string;
  card?: (user: UserCardFragment) => ReactNode;
}

/** The followers of a user or a question, or the members of a group. */
export function Followers({ id, card = (user) => <UserCard user={user} /> }: Props) {
  const query = useList(FollowersQuery, { id }, ({ node }) =>
    node && "followers" in node ? node.followers : null,
  );
  return (
    <PagedList query={query} empty="No followers yet.">
      {card}
    </PagedList>
  );
}
