import type { ErrorLike } from "@apollo/client";
import { useState, type ReactNode } from "react";
import { InputError, isOutage, serverError } from "../../apollo/errors";
import { useRevisit } from "../../visit";
import { Title } from "./Title";

export function Empty({ children }: { children: ReactNode }) {
  return <p className="empty">{children}</p>;
}

export function NotFound({ children }: { children: ReactNode }) {
  return (
    <>
      <Title>Not found</Title>
      <Empty>{children}</Empty>
    </>
  );
}

/** Shows an error, if there is one. Feedline's messages say what to change, so they show as they are. */
export function ErrorNote({ error, children }: { error: ErrorLike | undefined; children?: ReactNode }) {
  if (!error) return null;
  const cause = error instanceof InputError ? error : serverError(error);
  return (
    <p className="error" role="alert">
      <span>{cause?.message ?? "The server could not be reached."}</span>
      {children}
    </p>
  );
}

/** The error of a button. If an outage caused it, it goes when the page is next refreshed. */
export function PassingError({ error }: { error: ErrorLike | undefined }) {
  const [past, setPast] = useState<ErrorLike>();
  useRevisit(() => error && isOutage(error) && setPast(error));
  return error !== past && <ErrorNote error={error} />;
}

/** Stands in for a query that has no data: it is loading, or it has failed. */
export function Pending({ query }: { query: { error?: ErrorLike; refetch: () => unknown } }) {
  if (!query.error) return <p className="spinner" role="status" aria-label="Loading" />;
  return (
    <ErrorNote error={query.error}>
      <button onClick={() => void query.refetch()}>Try again</button>
    </ErrorNote>
  );
}
