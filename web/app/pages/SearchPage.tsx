import { useQuery } from "@apollo/client/react";
import { useSearchParams } from "wouter";
import { useList } from "../apollo/useList";
import { PopularPosts } from "../components/feed/PopularPosts";
import { Suggestions } from "../components/feed/Suggestions";
import { TopicCard } from "../components/feed/TopicCard";
import { GroupCard } from "../components/group/GroupCard";
import { UserCard } from "../components/people/UserCard";
import { PostCard } from "../components/post/PostCard";
import { Choice } from "../components/ui/Choice";
import { PagedList } from "../components/ui/PagedList";
import { SearchBox } from "../components/ui/SearchBox";
import { Section } from "../components/ui/Section";
import { Empty, Pending } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import { graphql } from "../generated";
import { useChoice } from "../useChoice";
import { useRevisit } from "../visit";

const SearchNamesQuery = graphql(`
  query SearchNames($text: String!, $first: Int!) {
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

const SearchPostsQuery = graphql(`
  query SearchPosts($text: String!, $first: Int = 20, $after: String) {
    searchPosts(text: $text, first: $first, after: $after) {
      edges {
        node {
          ...PostCard
        }
      }
      pageInfo {
        ...Paging
      }
    }
  }
`);

export function SearchPage() {
  const [params, setParams] = useSearchParams();
  const choice = useChoice(["All", "Posts", "People", "Topics", "Groups"]);
  const text = params.get("q")?.trim() ?? "";
  return (
    <>
      <Title>Search</Title>
      <SearchBox
        name="Posts, people, topics, groups"
        text={text}
        autoFocus={!text}
        onSearch={(q) => setParams({ ...Object.fromEntries(params), q }, { replace: true })}
      />
      {text ? (
        <>
          <Choice {...choice} />
          {choice.value !== "Posts" && (
            <Names text={text} only={choice.value === "All" ? undefined : choice.value} />
          )}
          {(choice.value === "All" || choice.value === "Posts") && <Posts key={text} text={text} />}
        </>
      ) : (
        <>
          <Suggestions />
          <PopularPosts />
        </>
      )}
    </>
  );
}

/** The first few people, topics and groups whose names match, or more of only one kind. */
function Names({ text, only }: { text: string; only: string | undefined }) {
  const query = useQuery(SearchNamesQuery, { variables: { text, first: only ? 40 : 4 } });
  useRevisit(query.refetch);
  if (!query.data) return <Pending query={query} />;
  const sections = Object.entries({
    People: query.data.searchUsers.map((user) => <UserCard key={user.id} user={user} />),
    Topics: query.data.searchTopics.map((topic) => <TopicCard key={topic.id} topic={topic} />),
    Groups: query.data.searchGroups.map((group) => <GroupCard key={group.id} group={group} />),
  }).filter(([name, cards]) => name === (only ?? name) && cards.length > 0);
  if (only && sections.length === 0) return <Empty>No {only.toLowerCase()} match.</Empty>;
  return sections.map(([name, cards]) => (
    <Section key={name} name={name} className="grid">
      {cards}
    </Section>
  ));
}

function Posts({ text }: { text: string }) {
  const query = useList(SearchPostsQuery, { text }, (data) => data.searchPosts);
  return (
    <section className="stack" aria-label="Posts">
      <h2>Posts</h2>
      <PagedList query={query} empty="No posts match. Posts are found by whole words.">
        {(post) => <PostCard post={post} />}
      </PagedList>
    </section>
  );
}
