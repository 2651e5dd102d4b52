import { ApolloClient, CombinedGraphQLErrors, HttpLink, InMemoryCache } from "@apollo/client";
import { ErrorLink } from "@apollo/client/link/error";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { OperationTypeNode } from "graphql";
import { CloseCode, createClient as createSocket } from "graphql-ws";
import generated from "../generated/possibleTypes";
import { getToken, setToken } from "../token";
import { typePolicies } from "./typePolicies";

const endpoint = `${location.origin}/graphql`;

/** Makes a client, with an empty cache, that acts as the token's user or as nobody. */
export function createClient(token: string | null) {
  const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};

  // An expired or revoked token fails public fields too, so carry on without it.
  function dropToken() {
    if (token === getToken()) setToken(null);
  }

  const socket = createSocket({
    url: endpoint.replace(/^http/, "ws"),
    connectionParams: headers,
    on: {
      closed(event) {
        if ((event as { code: CloseCode }).code === CloseCode.Forbidden) dropToken();
      },
    },
    retryAttempts: Infinity,
    shouldRetry: () => true,
    retryWait: (tries) =>
      new Promise((resume) => setTimeout(resume, Math.min(2 ** tries, 30) * (500 + 500 * Math.random()))),
  });

  const errors = new ErrorLink(({ error }) => {
    const refused =
      CombinedGraphQLErrors.is(error) && error.errors.some((e) => e.extensions?.code === "UNAUTHENTICATED");
    if (refused) dropToken();
  });

  return new ApolloClient({
    link: errors.split(
      (operation) => operation.operationType === OperationTypeNode.SUBSCRIPTION,
      new GraphQLWsLink(socket),
      new HttpLink({ uri: endpoint, headers }),
    ),
    // Without possibleTypes, fragments on Post, Followable and Commentable match nothing.
    cache: new InMemoryCache({ possibleTypes: generated.possibleTypes, typePolicies }),
    defaultOptions: {
      // A page shows what is cached at once, and refreshes it.
      watchQuery: { fetchPolicy: "cache-and-network", nextFetchPolicy: "cache-first" },
      // A failed mutation gives `error` instead of throwing.
      mutate: { errorPolicy: "all" },
    },
  });
}

declare module "@apollo/client" {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- Apollo learns its defaults' types this way.
  namespace ApolloClient.DeclareDefaultOptions {
    interface Mutate {
      errorPolicy: "all";
    }
  }
}
