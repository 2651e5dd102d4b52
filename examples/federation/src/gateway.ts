// Composes the subgraphs, and serves them as one graph.
import { composeServices } from "@apollo/composition";
import { createGatewayRuntime } from "@graphql-hive/gateway";
import { parse } from "graphql";
import type { IncomingMessage } from "node:http";
import { call } from "./call.ts";

async function compose(urls: Record<string, string>) {
  const subgraphs = Object.entries(urls).map(async ([name, url]) => {
    const { _service } = await call<{ _service: { sdl: string } }>(url, "{ _service { sdl } }");
    return { name, url, typeDefs: parse(_service.sdl) };
  });
  const { supergraphSdl, errors } = composeServices(await Promise.all(subgraphs));
  if (errors) throw new AggregateError(errors, "The subgraphs do not compose.");
  return supergraphSdl;
}

/** Returns the gateway for some subgraphs, given their URLs by name. */
export async function createGateway(urls: Record<string, string>) {
  return createGatewayRuntime<{ req: IncomingMessage }>({
    supergraph: await compose(urls),
    propagateHeaders: {
      fromClientToSubgraphs: ({ request, context }) => ({
        authorization: request.headers.get("authorization"),
        // If this were dropped, a service that reads as a user would see everything.
        "feedline-as-user": request.headers.get("feedline-as-user"),
        // Feedline limits sign-ins and anonymous requests by the client's address.
        "x-forwarded-for": context.req?.socket.remoteAddress,
        traceparent: request.headers.get("traceparent"),
      }),
    },
    graphiql: false,
    landingPage: false,
  });
}
