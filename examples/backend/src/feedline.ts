// Feedline as this backend sees it: tokens, and GraphQL calls.
import { SignJWT } from "jose";

export function setting(name: string) {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}, to the value that Feedline has.`);
  return value;
}

const endpoint = process.env.FEEDLINE_URL ?? "http://127.0.0.1:8080/graphql";
const secret = new TextEncoder().encode(setting("FEEDLINE_JWT_SECRET"));

const sign = (claims: Record<string, string>) =>
  new SignJWT(claims)
    .setProtectedHeader({ alg: "HS256" })
    .setIssuedAt()
    .setExpirationTime("15m")
    .sign(secret);

/** Returns a token for a user's client. Never sign one for an erased user: it would make a new account. */
export const userToken = (user: { id: string; name: string }) => sign({ sub: user.id, name: user.name });

/** An error that Feedline answered with, as opposed to a failure to reach it. */
export class FeedlineError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(`${code}: ${message}`);
  }
}

/** Runs an operation as a service. */
export async function call<Data>(query: string, variables: object, headers: Record<string, string> = {}) {
  const response = await fetch(endpoint, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      Authorization: `Bearer ${await sign({ scope: "feedline:service" })}`,
      ...headers,
    },
    body: JSON.stringify({ query, variables }),
    signal: AbortSignal.timeout(30_000),
  });
  const { data, errors } = (await response.json()) as {
    data?: Data | null;
    errors?: { message: string; extensions?: { code?: string } }[];
  };
  const error = errors?.[0];
  if (error) throw new FeedlineError(error.extensions?.code ?? "INTERNAL_SERVER_ERROR", error.message);
  if (!data) throw new Error(`${endpoint} answered ${response.status}, without data`);
  return data;
}
