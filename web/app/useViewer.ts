import { useQuery } from "@apollo/client/react";
import { graphql } from "./generated";

const ViewerQuery = graphql(`
  query Viewer {
    viewer {
      ...Avatar
      followeeCount
      unreadNotificationCount
    }
  }
`);

/** The signed-in user: null for nobody, and undefined until the server has answered. */
export function useViewer() {
  return useQuery(ViewerQuery, { fetchPolicy: "cache-first" }).data?.viewer;
}
