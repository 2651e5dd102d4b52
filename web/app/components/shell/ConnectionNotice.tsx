import { useApolloClient, useReactiveVar } from "@apollo/client/react";
import { useEffect } from "react";
import { retry, switchMap, timer } from "rxjs";
import { reachable } from "../../apollo/connection";
import { graphql } from "../../generated";
import { refresh } from "../../visit";

// It reads a post, so that it is answered only when the database is there too.
const Ping = graphql(`
  query Ping {
    posts(first: 1) {
      nodes {
        id
      }
    }
  }
`);

/** Tells of an outage, and refreshes the page when it is over. */
export function ConnectionNotice() {
  return (
    <div className="notice" role="status">
      {!useReactiveVar(reachable) && <Reconnecting />}
    </div>
  );
}

function Reconnecting() {
  const client = useApolloClient();
  useEffect(() => {
    const trying = timer(1500 + 1500 * Math.random())
      .pipe(
        switchMap(() => client.query({ query: Ping, fetchPolicy: "no-cache" })),
        retry(),
      )
      .subscribe(() => {
        reachable(true);
        refresh();
      });
    return () => trying.unsubscribe();
  }, [client]);
  return <p>No connection to the server. Trying again…</p>;
}
