import { ApolloLink, makeVar } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { CloseCode, createClient } from "graphql-ws";
import { defer, repeat, retry, tap, timeout } from "rxjs";
import type { FeedEntryAddedSubscription } from "../generated/graphql";
import { refresh } from "../visit";
import { isOutage } from "./errors";

/** False from a failed request until `ConnectionNotice` has reached the server again. */
export const reachable = makeVar(true);

addEventListener("offline", () => reachable(false));

/** How long to wait for an answer. The server itself gives up on a request after 10 seconds. */
const answerTimeout = 12_000;

/** Fails a request that hangs, and notes an outage. */
export const watchdogLink = new ApolloLink((operation, forward) =>
  forward(operation).pipe(
    timeout(answerTimeout),
    tap({
      next: ({ errors }) => errors?.[0]?.extensions?.code === "UNAVAILABLE" && reachable(false),
      error: (error) => isOutage(error) && reachable(false),
    }),
  ),
);

/** A link for subscriptions, which outlast any outage. `onRefused` is called when the token has ended. */
export function createSocketLink(
  url: string,
  connectionParams: Record<string, string>,
  onRefused: () => void,
) {
  let connected = false;
  let silence: ReturnType<typeof setTimeout>;
  const socket = createClient({
    url,
    connectionParams,
    retryAttempts: Infinity,
    shouldRetry: () => true,
    retryWait: (tries) =>
      new Promise((resume) => setTimeout(resume, Math.min(2 ** tries, 8) * (500 + 500 * Math.random()))),
    connectionAckWaitTimeout: answerTimeout,
    keepAlive: answerTimeout,
    on: {
      // A network that has gone closes no socket: only a ping without a pong shows it.
      ping(received) {
        if (!received) silence = setTimeout(() => socket.terminate(), answerTimeout);
      },
      pong(received) {
        if (received) clearTimeout(silence);
      },
      connected(_socket, _payload, wasRetry) {
        connected = true;
        // Events were missed meanwhile.
        if (wasRetry) refresh();
      },
      closed(event) {
        clearTimeout(silence);
        const { code } = event as { code: number };
        if (code === (CloseCode.Forbidden as number)) onRefused();
        // A socket that never opened proves no outage: a proxy may pass only plain requests.
        else if (connected && code !== 1000) reachable(false);
        connected = false;
      },
    },
  });

  // The server ends a subscription that it cannot serve, as when its database is down. The feed's
  // subscription then starts again from its last event.
  const resubscribe = new ApolloLink((operation, forward) =>
    defer(() => forward(operation)).pipe(
      tap(({ data }) => {
        const after = (data as Partial<FeedEntryAddedSubscription> | null | undefined)?.feedEntryAdded?.edge
          .cursor;
        if (after) operation.variables = { ...operation.variables, after };
      }),
      retry({ delay: 5000 }),
      repeat({ delay: 5000 }),
    ),
  );
  return resubscribe.concat(new GraphQLWsLink(socket));
}
