import { skipToken, useQuery } from "@apollo/client/react";
import { graphql } from "../../generated";

const Pins = graphql(`
  query Pins($id: ID!) {
    node(id: $id) {
      id
      ... on User {
        pinnedPosts {
          id
        }
      }
      ... on Group {
        pinnedPosts {
          id
        }
      }
    }
  }
`);

/** The server's limit for a user or a group. */
const maxPins = 5;

interface Props {
  owner: { __typename: string; id: string };
  isPinned: boolean;
  onClick: () => void;
}

/** Pins a post to a profile or a group while there is room, or unpins it. */
export function PinButton({ owner, isPinned, onClick }: Props) {
  const { data } = useQuery(
    Pins,
    isPinned ? skipToken : { variables: { id: owner.id }, fetchPolicy: "no-cache" },
  );
  if (data?.node && "pinnedPosts" in data.node && data.node.pinnedPosts.length >= maxPins)
    return <button disabled>{maxPins} posts are pinned already</button>;
  const place = owner.__typename === "Group" ? "in the group" : "to your profile";
  return <button onClick={onClick}>{isPinned ? "Unpin" : `Pin ${place}`}</button>;
}
