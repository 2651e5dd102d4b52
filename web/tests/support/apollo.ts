import { ApolloClient, ApolloLink, HttpLink, InMemoryCache } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { OperationTypeNode } from "graphql";
import { createClient } from "graphql-ws";
import { tap } from "rxjs";
import { WebSocket } from "ws";
import { typePolicies } from "../../app/apollo/typePolicies";
import generated from "../../app/generated/possibleTypes";
import { bearer, endpoint } from "./feedline";

/** The real Apollo Client with the example's type policies. It records what it sends and what the server says. */
export function apolloAs(token: string) {
  const sent: ApolloLink.Operation[] = [];
  const replies: unknown[] = [];
  const recorder = new ApolloLink((operation, forward) => {
    sent.push(operation);
    return forward(operation).pipe(tap((reply) => replies.push(structuredClone(reply.data))));
  });
  const socket = createClient({
    url: endpoint.replace(/^http/, "ws"),
    connectionParams: bearer(token),
    webSocketImpl: WebSocket,
    retryAttempts: 0,
  });
  const client = new ApolloClient({
    link: recorder.split(
      (operation) => operation.operationType === OperationTypeNode.SUBSCRIPTION,
      new GraphQLWsLink(socket),
      new HttpLink({ uri: endpoint, headers: bearer(token) }),
    ),
    cache: new InMemoryCache({ possibleTypes: generated.possibleTypes, typePolicies }),
    defaultOptions: { mutate: { errorPolicy: "all" } }, // The app declares this default's type for all clients.
  });
  return { client, socket, sent, replies };
}
