import { useList } from "../apollo/useList";
import { graphql } from "../generated";
import { useChoice } from "../useChoice";
import { Choice } from "./Choice";
import { PagedList } from "./PagedList";
import { PostCard } from "./PostCard";
import { TopicCard } from "./TopicCard";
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
          }
        }
        pageInfo {
          ...Paging
        }
      }
    }
  }
`);

const kinds = { People: "USER", Questions: "QUESTION", Topics: "TOPIC" } as const;

/** The users, questions or topics that a user follows. */
export function Followees({ id }: { id: string }) {
  const choice = useChoice(["People", "Questions", "Topics"]);
  const kind = kinds[choice.value];
  const query = useList(FolloweesQuery, { id, kind }, ({ user }) => user?.followees);
  return (
    <>
      <Choice {...choice} />
      <PagedList className={kind === "QUESTION" ? "stack" : "grid"} query={query} empty="None yet.">
        {(node) =>
          node.__typename === "User" ? (
            <UserCard user={node} />
          ) : node.__typename === "Topic" ? (
            <TopicCard topic={node} />
          ) : (
            node.__typename === "Question" && <PostCard post={node} />
          )
        }
      </PagedList>
    </>
  );
}
