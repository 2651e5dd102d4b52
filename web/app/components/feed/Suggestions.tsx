import { useQuery } from "@apollo/client/react";
import { graphql } from "../../generated";
import { usePopular } from "../../usePopular";
import { useRevisit } from "../../visit";
import { UserCard } from "../people/UserCard";
import { Section } from "../ui/Section";
import { Pending } from "../ui/Status";
import { TopicCard } from "./TopicCard";

const SuggestedUsersQuery = graphql(`
  query SuggestedUsers {
    suggestedUsers(first: 4) {
      user {
        ...UserCard
      }
    }
  }
`);

/** People and topics to follow. It is not fetched again after a follow, so each card stays where it is. */
export function Suggestions() {
  const query = useQuery(SuggestedUsersQuery);
  const { topics } = usePopular();
  useRevisit(() => query.error && query.refetch());
  if (!query.data) return <Pending query={query} />;
  return (
    <>
      <Section name="People to follow" className="grid">
        {query.data.suggestedUsers.map(({ user }) => (
          <UserCard key={user.id} user={user} />
        ))}
      </Section>
      <Section name="Topics to follow" className="grid">
        {topics.map((topic) => (
          <TopicCard key={topic.id} topic={topic} />
        ))}
      </Section>
    </>
  );
}
