import { useQuery } from "@apollo/client/react";
import { useState } from "react";
import { graphql } from "../generated";
import { Choice } from "./Choice";
import { PagedList } from "./PagedList";
import { PostCard } from "./PostCard";
import { Pending } from "./Status";
import { UserCard } from "./UserCard";

const FolloweesQuery = graphql(`
  query Followees($id: ID!, $kind: FollowableKind!, $after: String) {
    user(id: $id) {
      id
      followees(kind: $kind, after: $after) {
        edges {
          cursor
          node {
            id
            ...UserCard
            ...PostCard
          }
        }
        pageInfo {
          ...Paging
        }
      }
    }
  }
`);

/** The users or the questions that a user follows. */
export function Followees({ id }: { id: string }) {
  const [shown, setShown] = useState<"People" | "Questions">("People");
  const query = useQuery(FolloweesQuery, {
    variables: { id, kind: shown === "People" ? "USER" : "QUESTION" },
  });
  return (
    <>
      <Choice name="Show" options={["People", "Questions"]} value={shown} onChange={setShown} />
      {!query.data && <Pending query={query} />}
      {query.data?.user && (
        <PagedList
          className={shown === "People" ? "grid" : "stack"}
          list={query.data.user.followees}
          more={(after) => query.fetchMore({ variables: { after } })}
          empty="None yet."
        >
          {(node) => (node.__typename === "User" ? <UserCard user={node} /> : <PostCard post={node} />)}
        </PagedList>
      )}
    </>
  );
}
