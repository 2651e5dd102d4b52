import { createGraphiQLFetcher, type Fetcher } from "@graphiql/toolkit";
import { getToken, setToken } from "../app/token";

const url = `${location.origin}/graphql`;

interface Reply {
  data?: Record<string, { token?: string } | null> | null;
}

/** Keeps the token that a reply issues, and forgets the one that it revokes. */
async function fetchKeepingToken(...request: Parameters<typeof fetch>) {
  const response = await fetch(...request);
  const { data } = (await response.clone().json()) as Reply;
  const issued = (data?.signIn ?? data?.signUp ?? data?.changePassword)?.token;
  if (issued) setToken(issued);
  if (data?.signOut) setToken(null);
  return response;
}

const send = createGraphiQLFetcher({
  url,
  subscriptionUrl: url.replace(/^http/, "ws"),
  enableIncrementalDelivery: false,
  fetch: fetchKeepingToken,
});

/** Sends an operation with the kept token, unless its tab has an Authorization header of its own. */
export const fetcher: Fetcher = (params, options) => {
  // The schema is public, and must load even when the kept token has expired.
  const token = params.operationName !== "IntrospectionQuery" && getToken();
  const own = Object.keys(options?.headers ?? {}).some((name) => name.toLowerCase() === "authorization");
  const headers =
    token && !own ? { ...options?.headers, Authorization: `Bearer ${token}` } : options?.headers;
  return send(params, { ...options, headers });
};

/** Signs in with a password. It throws the server's message on a refusal. */
export async function signIn(variables: { handle: string; password: string }) {
  const query = `mutation ($handle: String!, $password: String!) {
    signIn(handle: $handle, password: $password) { token }
  }`;
  const response = await fetchKeepingToken(url, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ query, variables }),
  });
  const { errors } = (await response.json()) as { errors?: { message: string }[] };
  if (errors) throw new Error(errors[0]?.message);
}
