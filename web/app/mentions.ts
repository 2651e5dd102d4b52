import type { ErrorLike } from "@apollo/client";
import { useApolloClient } from "@apollo/client/react";
import { useState } from "react";
import { InputError } from "./apollo/errors";
import { hasBlock } from "./components/people/RelationButton";
import { graphql } from "./generated";

/** An `@handle`, without a full stop or a dash that ends it. An email address is not one. */
export const mentionPattern = /(?<![\w.-])@([\p{L}\p{M}\p{N}_.-]{0,39}[\p{L}\p{M}\p{N}_])/gu;

const maxMentions = 20;

/** The handles that a text mentions, in lower case. */
export const handlesIn = (text: string) => [
  ...new Set(
    text
      .toLowerCase()
      .match(mentionPattern)
      ?.map((mention) => mention.slice(1)),
  ),
];

const UserByHandle = graphql(`
  query UserByHandle($handle: String!) {
    user(handle: $handle) {
      id
      handle
      ...BlockState
    }
  }
`);

/** Finds the users whom a text mentions, since the server takes ids and does not read the text. */
export function useMentions() {
  const client = useApolloClient();
  const [state, setState] = useState<{ loading: boolean; error?: ErrorLike }>({ loading: false });

  /**
   * Returns undefined when it fails. A handle that nobody has stays plain text. `mentioned` are those whom an
   * edited post mentions already, which a block does not prevent.
   */
  async function findIds(text: string, mentioned: { id: string }[] = []) {
    setState({ loading: true });
    try {
      const replies = await Promise.all(
        handlesIn(text)
          .slice(0, maxMentions)
          .map((handle) =>
            client.query({ query: UserByHandle, variables: { handle }, fetchPolicy: "no-cache" }),
          ),
      );
      const users = replies.flatMap(({ data }) => data.user ?? []);
      // The server would refuse these too, but without saying whom it means.
      const blocked = users.filter((user) => hasBlock(user) && !mentioned.some(({ id }) => id === user.id));
      const handles = blocked.map(({ handle }) => `@${handle}`).join(" or ");
      if (handles) throw new InputError(`You cannot mention ${handles}, since there is a block between you.`);
      setState({ loading: false });
      return users.map(({ id }) => id);
    } catch (error) {
      setState({ loading: false, error: error as ErrorLike });
      return undefined;
    }
  }

  return { findIds, ...state };
}
