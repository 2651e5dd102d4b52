import { useMutation, useQuery } from "@apollo/client/react";
import { graphql } from "../../generated";
import type { NotificationKind } from "../../generated/graphql";
import { useRevisit } from "../../visit";
import { Check } from "../ui/Check";
import { PassingError, Pending } from "../ui/Status";

const MutedKindsQuery = graphql(`
  query MutedKinds {
    viewer {
      id
      mutedNotificationKinds
    }
  }
`);

const SetKindMuted = graphql(`
  mutation SetKindMuted($notificationKind: NotificationKind!, $on: Boolean!) {
    result: setNotificationKindMuted(kind: $notificationKind, on: $on) {
      user {
        id
        mutedNotificationKinds
      }
    }
  }
`);

const occasions: Record<NotificationKind, string> = {
  COMMENT: "comments on your post",
  REPLY: "replies to your comment",
  MENTION: "mentions you",
  LIKE: "likes or reacts to your post",
  REPOST: "reposts your post",
  FOLLOW: "follows you or your question",
  FOLLOW_REQUEST: "asks to follow you, or to join your group",
  FOLLOW_ACCEPTED: "accepts your request",
  POSTED: "posts, if you chose that for the follow",
};

export function NotificationSettings() {
  const query = useQuery(MutedKindsQuery);
  const [send, { error }] = useMutation(SetKindMuted);
  useRevisit(query.refetch);
  const viewer = query.data?.viewer;
  if (!viewer) return <Pending query={query} />;
  const muted = viewer.mutedNotificationKinds ?? [];

  const setMuted = (kind: NotificationKind, on: boolean) => {
    const mutedNotificationKinds = on ? [...muted, kind] : muted.filter((other) => other !== kind);
    void send({
      variables: { notificationKind: kind, on },
      optimisticResponse: {
        result: { __typename: "UserPayload", user: { ...viewer, mutedNotificationKinds } },
      },
    });
  };

  return (
    <section className="card">
      <h2>You are notified when someone…</h2>
      {(Object.keys(occasions) as NotificationKind[]).map((kind) => (
        <Check key={kind} checked={!muted.includes(kind)} onChange={(wanted) => setMuted(kind, !wanted)}>
          {occasions[kind]}
        </Check>
      ))}
      <PassingError error={error} />
      <p className="muted">To hear no more of one post, choose “Mute thread” in its menu.</p>
    </section>
  );
}
