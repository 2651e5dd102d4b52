import { useQuery } from "@apollo/client/react";
import { useSearchParams } from "wouter";
import { PopularPosts } from "../components/feed/PopularPosts";
import { Suggestions } from "../components/feed/Suggestions";
import { TopicCard } from "../components/feed/TopicCard";
import { GroupCard } from "../components/group/GroupCard";
import { UserCard } from "../components/people/UserCard";
import { Choice } from "../components/ui/Choice";
import { SearchBox } from "../components/ui/SearchBox";
import { Section } from "../components/ui/Section";
import { Empty, Pending } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import { graphql } from "../generated";
import { useChoice } from "../useChoice";
import { useRevisit } from "../visit";

const SearchQuery = graphql(`
  query Search($text: String!, $first: Int!) {
    searchUsers(text: $text, first: $first) {
      ...UserCard
    }
    searchTopics(text: $text, first: $first) {
      ...TopicCard
    }
    searchGroups(text: $text, first: $first) {
      ...GroupCard
    }
  }
`);

export function SearchPage() {
  const [params, setParams] = useSearchParams();
  const text = params.get("q")?.trim() ?? "";
  return (
    <>
      <Title>Search</Title>
      <SearchBox
        name="People, topics and groups"
        text={text}
        autoFocus={!text}
        onSearch={(q) => setParams({ ...Object.fromEntries(params), q }, { replace: true })}
      />
      {text ? (
        <Results text={text} />
      ) : (
        <>
          <Suggestions />
          <PopularPosts />
        </>
      )}
    </>
  );
}

function Results({ text }: { text: string }) {
  const choice = useChoice(["All", "People", "Topics", "Groups"]);
  const all = choice.value === "All";
  const query = useQuery(SearchQuery, { variables: { text, first: all ? 4 : 40 } });
  useRevisit(query.refetch);
  const { data } = query;
  const sections = Object.entries({
    People: data?.searchUsers.map((user) => <UserCard key={user.id} user={user} />),
    Topics: data?.searchTopics.map((topic) => <TopicCard key={topic.id} topic={topic} />),
    Groups: data?.searchGroups.map((group) => <GroupCard key={group.id} group={group} />),
  }).filter(([name, cards]) => (all || name === choice.value) && cards?.length);
  return (
    <>
      <Choice {...choice} />
      {!data && <Pending query={query} />}
      {sections.map(([name, cards]) => (
        <Section key={name} name={name} className="grid">
          {cards}
        </Section>
      ))}
      {data && sections.length === 0 && <Empty>Nothing matches.</Empty>}
    </>
  );
}
