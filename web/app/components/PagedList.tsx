import type { ErrorLike } from "@apollo/client";
import { Fragment, useEffect, useRef, useState, type ReactNode } from "react";
import { graphql } from "../generated";
import { Empty, ErrorNote } from "./Status";

graphql(`
  fragment Paging on PageInfo {
    hasNextPage
    endCursor
  }
`);

interface Props<Node> {
  list: { edges: { node: Node }[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
  /** Fetches the next page. The type policies add it to `list`. */
  more: (after: string | null) => Promise<unknown>;
  empty: ReactNode;
  className?: string;
  children: (node: Node) => ReactNode;
}

/** Any connection, with infinite scroll. */
export function PagedList<Node extends { id: string }>(props: Props<Node>) {
  const { edges, pageInfo } = props.list;
  if (edges.length === 0 && !pageInfo.hasNextPage) return <Empty>{props.empty}</Empty>;
  return (
    <>
      <div className={props.className ?? "stack"}>
        {edges.map(({ node }) => (
          <Fragment key={node.id}>{props.children(node)}</Fragment>
        ))}
      </div>
      {pageInfo.hasNextPage && (
        <LoadMore key={pageInfo.endCursor} load={() => props.more(pageInfo.endCursor)} />
      )}
    </>
  );
}

/** A button that presses itself once, when it comes near the screen. Each page gets a new one. */
function LoadMore({ load }: { load: () => Promise<unknown> }) {
  const button = useRef<HTMLButtonElement>(null);
  const [loading, setLoading] = useState(false);
  const [error, setError] = useState<ErrorLike>();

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
  }, []);

  function press() {
    setLoading(true);
    setError(undefined);
    load()
      .catch(setError)
      .finally(() => setLoading(false));
  }

  return (
    <>
      <ErrorNote error={error} />
      <button ref={button} className="more" disabled={loading} onClick={press}>
        {loading ? "Loading…" : "Load more"}
      </button>
    </>
  );
}
