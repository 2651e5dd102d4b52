import { useQuery } from "@apollo/client/react";
import { useEffect } from "react";
import { graphql } from "./generated";
import { claimDrafts } from "./useDraft";
import { useRevisit } from "./visit";

const ViewerQuery = graphql(`
  query Viewer {
    viewer {
      ...Avatar
      bio
      isPrivate
      followeeCount
      unreadNotificationCount
    }
  }
`);

/** Fetches the viewer, for the whole app. It polls because no event tells of a like that is taken back. */
export function useFetchViewer() {
  const { data, refetch } = useQuery(ViewerQuery, {
    notifyOnNetworkStatusChange: false,
    pollInterval: 10_000,
    skipPollAttempt: () => document.hidden,
  });
  useRevisit(refetch);
  const id = data?.viewer?.id;
  useEffect(() => {
    if (id) claimDrafts(id);
  }, [id]);
}

/** The signed-in user: null for nobody, and undefined until the server has answered. */
export function useViewer() {
  return useQuery(ViewerQuery, { fetchPolicy: "cache-only" }).data?.viewer;
}
