import { useList } from "../../apollo/useList";
import { graphql } from "../../generated";
import type { FollowableKind } from "../../generated/graphql";
import { TopicCard } from "../feed/TopicCard";
import { GroupCard } from "../group/GroupCard";
import { PostCard } from "../post/PostCard";
import { PagedList } from "../ui/PagedList";
import { UserCard } from "./UserCard";

const FolloweesQuery = graphql(`
  query Followees($id: ID!, $kind: FollowableKind!, $first: Int = 20, $after: String) {
    user(id: $id) {
      id
      followees(kind: $kind, first: $first, after: $after) {
        edges {
          node {
            id
            ...UserCard
            ...PostCard
            ...TopicCard
            ...GroupCard
          }
        }
        pageInfo {
          ...Paging
        }
      }
    }
  }
`);

/** What a user follows of one kind. */
export function Followees({ id, kind }: { id: string; kind: FollowableKind }) {
  const query = useList(FolloweesQuery, { id, kind }, ({ user }) => user?.followees);
  return (
    <PagedList className={kind === "QUESTION" ? "stack" : "grid"} query={query} empty="None yet.">
      {(node) => (
        <>
          {node.__typename === "User" && <UserCard user={node} />}
          {node.__typename === "Topic" && <TopicCard topic={node} />}
          {node.__typename === "Group" && <GroupCard group={node} />}
          {node.__typename === "Question" && <PostCard post={node} />}
        </>
      )}
    </PagedList>
  );
}
