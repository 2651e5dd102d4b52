import type { ErrorLike, OperationVariables, TypedDocumentNode } from "@apollo/client";
import { useApolloClient } from "@apollo/client/react";
import { useState } from "react";
import { refresh } from "../visit";

/**
 * Runs the mutations of a button or a menu, one at a time. A read that starts after a mutation's reply reflects
 * it, so fetching the page again is all that it takes to bring the lists up to date.
 */
export function useAction() {
  const client = useApolloClient();
  const [state, setState] = useState<{ loading: boolean; error?: ErrorLike }>({ loading: false });

  /** Returns the reply's data, or undefined when the mutation fails. */
  async function run<Data, Variables extends OperationVariables>(
    mutation: TypedDocumentNode<Data, Variables>,
    variables: NoInfer<Variables>,
  ) {
    if (state.loading) return undefined;
    setState({ loading: true });
    const { data, error } = await client.mutate({ mutation, variables });
    setState({ loading: false, error });
    if (data) refresh();
    return data ?? undefined;
  }

  return { run, ...state };
}
