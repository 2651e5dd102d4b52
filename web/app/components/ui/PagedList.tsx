import type { ErrorLike } from "@apollo/client";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { isOutage, serverError } from "../../apollo/errors";
import { entryId, type Connection, type Edge } from "../../apollo/useList";
import { startAfresh, useVisit } from "../../visit";
import { Empty, ErrorNote, Pending } from "./Status";

/** The result of `useList`. */
export interface ListQuery<Entry> {
  list: Connection<Entry> | null | undefined;
  error: ErrorLike | undefined;
  refetch: () => void;
  fetchMore: () => Promise<void>;
}

interface Props<Entry extends Edge> {
  query: ListQuery<Entry>;
  empty?: ReactNode;
  className?: string;
  children: (node: Entry["node"], edge: Entry) => ReactNode;
}

/** Any connection, with infinite scroll. */
export function PagedList<Entry extends Edge>({ query, empty, className, children }: Props<Entry>) {
  if (!query.list) return <Pending query={query} />;
  const { edges, pageInfo } = query.list;
  return (
    <>
      {query.error && !isOutage(query.error) && <Pending query={query} />}
      {edges.length === 0 && !pageInfo.hasNextPage ? (
        empty && <Empty>{empty}</Empty>
      ) : (
        <div className={className ?? "stack"}>
          {edges.map((edge) => (
            <div key={entryId(edge)} className="stack entry" data-entry={entryId(edge)}>
              {children(edge.node, edge)}
            </div>
          ))}
        </div>
      )}
      {pageInfo.hasNextPage && <LoadMore key={pageInfo.endCursor} load={query.fetchMore} />}
    </>
  );
}

/** A button that presses itself once a visit, when it comes near the screen. Each page gets a new one. */
function LoadMore({ load }: { load: () => Promise<unknown> }) {
  const button = useRef<HTMLButtonElement>(null);
  const [loading, setLoading] = useState(false);
  const [error, setError] = useState<ErrorLike>();
  const visit = useVisit();

  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        observer.disconnect();
        button.current?.click();
      },
      { rootMargin: "600px" },
    );
    if (button.current) observer.observe(button.current);
    return () => observer.disconnect();
  }, [visit]);

  function press() {
    setLoading(true);
    setError(undefined);
    load()
      .catch(setError)
      .finally(() => setLoading(false));
  }

  if (serverError(error)?.extensions?.code === "CURSOR_EXPIRED")
    return (
      <button className="middle" onClick={startAfresh}>
        This list is out of date. Start again
      </button>
    );
  return (
    <>
      <ErrorNote error={error} />
      <button ref={button} className="more" disabled={loading} onClick={press}>
        {loading ? "Loading…" : "Load more"}
      </button>
    </>
  );
}
