import { CombinedGraphQLErrors, type ErrorLike } from "@apollo/client";
import type { ReactNode } from "react";

export function Empty({ children }: { children: ReactNode }) {
  return <p className="empty">{children}</p>;
}

/** Shows an error, if there is one. Feedline's messages say what to change, so they show as they are. */
export function ErrorNote({ error, children }: { error: ErrorLike | undefined; children?: ReactNode }) {
  if (!error) return null;
  return (
    <p className="error" role="alert">
      <span>
        {CombinedGraphQLErrors.is(error) ? error.errors[0]?.message : "The server could not be reached."}
      </span>
      {children}
    </p>
  );
}

/** Stands in for a query that has no data: it is loading, or it has failed. */
export function Pending({ query }: { query: { error?: ErrorLike; refetch: () => Promise<unknown> } }) {
  if (!query.error) return <p className="spinner" role="status" aria-label="Loading" />;
  return (
    <ErrorNote error={query.error}>
      <button onClick={() => void query.refetch()}>Try again</button>
    </ErrorNote>
  );
}
