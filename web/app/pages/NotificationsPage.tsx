import { useMutation } from "@apollo/client/react";
import { Link } from "wouter";
import { useList } from "../apollo/useList";
import { Avatar } from "../components/people/Avatar";
import { PagedList } from "../components/ui/PagedList";
import { PassingError } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import { ago } from "../format";
import { graphql } from "../generated";
import type { MarkReadMutationVariables, NotificationRowFragment } from "../generated/graphql";
import { pathOf } from "../paths";
import { useViewer } from "../useViewer";
import { refresh } from "../visit";

const NotificationsQuery = graphql(`
  query Notifications($first: Int = 20, $after: String) {
    notifications(first: $first, after: $after) {
      edges {
        node {
          ...NotificationRow
        }
      }
      pageInfo {
        ...Paging
      }
    }
  }

  fragment NotificationRow on Notification {
    id
    kind
    message
    isRead
    updatedAt
    actors(first: 1) {
      ...Avatar
    }
    subject {
      id
      ...Headline
    }
    post {
      id
      ...Headline
    }
  }

  fragment Headline on Node {
    id
    ... on Blog {
      title
    }
    ... on Question {
      title
    }
    ... on Group {
      title: name
    }
    ... on Comment {
      title: excerpt
    }
  }
`);

const MarkRead = graphql(`
  mutation MarkRead($ids: [ID!], $upTo: DateTime) {
    markNotificationsRead(ids: $ids, upTo: $upTo) {
      notifications {
        id
        isRead
      }
      viewer {
        id
        unreadNotificationCount
      }
    }
  }
`);

export function NotificationsPage() {
  const viewer = useViewer();
  const query = useList(NotificationsQuery, {}, (data) => data.notifications);
  const [send, { error }] = useMutation(MarkRead);
  const edges = query.list?.edges ?? [];
  const anyUnread = !!viewer?.unreadNotificationCount || edges.some((edge) => !edge.node.isRead);
  // `upTo` leaves unread whatever comes in after what the user has seen.
  const upTo = edges[0]?.node.updatedAt;

  async function markRead(variables: MarkReadMutationVariables) {
    const { data } = await send({ variables });
    // The reply names only the newest 100 of those that changed.
    if (data) refresh();
  }

  return (
    <>
      <Title>Notifications</Title>
      <div className="row">
        <h1 className="grow">Notifications</h1>
        <div className="row push">
          <Link className="button quiet" href="/settings?show=notifications">
            Settings
          </Link>
          <button disabled={!upTo || !anyUnread} onClick={() => void markRead({ upTo })}>
            Mark all read
          </button>
        </div>
      </div>
      <PassingError error={error} />
      <PagedList query={query} empty="Follows, comments, likes, mentions and reposts will show here.">
        {(node) => (
          <NotificationRow
            notification={node}
            onOpen={() => void (node.isRead || markRead({ ids: [node.id] }))}
          />
        )}
      </PagedList>
    </>
  );
}

/** The page that a notification opens. */
function destination({ kind, subject, post, actors: [actor] }: NotificationRowFragment) {
  if (post) return pathOf(post);
  if (subject?.__typename === "Group")
    return pathOf(subject) + (kind === "FOLLOW_REQUEST" ? "?show=requests" : "");
  if (kind === "FOLLOW_REQUEST") return "/settings?show=requests";
  if (kind === "FOLLOW_ACCEPTED" && actor) return pathOf(actor);
  if (!subject) return "/";
  return pathOf(subject) + (kind === "FOLLOW" && subject.__typename === "User" ? "/followers" : "");
}

function NotificationRow({
  notification,
  onOpen,
}: {
  notification: NotificationRowFragment;
  onOpen: () => void;
}) {
  const { actors, message, isRead, updatedAt } = notification;
  const subject = notification.post ?? notification.subject;
  return (
    <Link
      className="card notification"
      href={destination(notification)}
      onClickCapture={onOpen}
      onAuxClick={(event) => event.button === 1 && onOpen()}
    >
      {actors[0] && <Avatar user={actors[0]} />}
      <div className="grow">
        <p>{message}</p>
        {subject && "title" in subject && <p className="muted subject">{subject.title}</p>}
      </div>
      <time className="muted" dateTime={updatedAt}>
        {ago(updatedAt)}
      </time>
      {!isRead && <span className="unread" role="img" aria-label="Unread" />}
    </Link>
  );
}
