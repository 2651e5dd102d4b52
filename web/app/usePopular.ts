import { useQuery } from "@apollo/client/react";
import { graphql } from "./generated";
import { useRevisit } from "./visit";

// The server has no list of all topics or groups, so this takes those of the most popular posts.
const PopularQuery = graphql(`
  query Popular {
    rankedFeed(scope: EVERYONE, first: 60) {
      nodes {
        id
        ... on Commentable {
          group {
            ...GroupCard
          }
        }
        ... on Blog {
          topics {
            ...TopicCard
          }
        }
        ... on Question {
          topics {
            ...TopicCard
          }
        }
      }
    }
  }
`);

const firstDistinct = <Item extends { id: string }>(items: Item[]) =>
  [...new Map(items.map((item) => [item.id, item])).values()].slice(0, 6);

/** A few topics and groups where something is going on. */
export function usePopular() {
  const { data, error, refetch } = useQuery(PopularQuery);
  useRevisit(() => error && refetch());
  const posts = data?.rankedFeed?.nodes.filter((post) => post.__typename !== "Comment") ?? [];
  return {
    topics: firstDistinct(posts.flatMap((post) => post.topics)),
    groups: firstDistinct(posts.flatMap((post) => post.group ?? [])),
  };
}
