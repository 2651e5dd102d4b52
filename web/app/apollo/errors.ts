import { CombinedGraphQLErrors, ServerError } from "@apollo/client";

/** The server's own account of a failure, if it gave one. A refusal such as 429 has it in its body. */
export function serverError(error: unknown) {
  if (CombinedGraphQLErrors.is(error)) return error.errors[0];
  if (!ServerError.is(error)) return undefined;
  try {
    return (JSON.parse(error.bodyText) as Partial<CombinedGraphQLErrors>).errors?.[0];
  } catch {
    return undefined; // A proxy's page.
  }
}

/** Reports whether a request failed because the server is out of reach or cannot serve just now. */
export function isOutage(error: unknown) {
  const reported = serverError(error);
  return !reported || reported.extensions?.code === "UNAVAILABLE";
}

/** A fault in what the user wrote, which the app found before it sent anything. */
export class InputError extends Error {}
