import { useMutation, useQuery } from "@apollo/client/react";
import { Link } from "wouter";
import { Avatar } from "../components/Avatar";
import { PagedList } from "../components/PagedList";
import { ErrorNote, Pending } from "../components/Status";
import { ago } from "../format";
import { graphql } from "../generated";
import type { NotificationRowFragment } from "../generated/graphql";
import { useViewer } from "../useViewer";

const NotificationsQuery = graphql(`
  query Notifications($after: String) {
    notifications(after: $after) {
      edges {
        cursor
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
    message
    isRead
    updatedAt
    actors(first: 1) {
      ...Avatar
    }
    subject {
      id
      ... on Blog {
        title
      }
      ... on Question {
        title
      }
    }
  }
`);

const MarkRead = graphql(`
  mutation MarkRead($upTo: DateTime) {
    markNotificationsRead(upTo: $upTo) {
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
  const query = useQuery(NotificationsQuery);
  const [markRead, { error }] = useMutation(MarkRead);
  const list = (query.data ?? query.previousData)?.notifications;
  if (!list) return <Pending query={query} />;
  // `upTo` leaves unread whatever comes in after what the user has seen.
  const upTo = list.edges[0]?.node.updatedAt;
  return (
    <>
      <div className="row">
        <h1 className="grow">Notifications</h1>
        <button
          disabled={!viewer?.unreadNotificationCount}
          onClick={() => void markRead({ variables: { upTo } })}
        >
          Mark all read
        </button>
      </div>
      <ErrorNote error={error} />
      <PagedList
        list={list}
        more={(after) => query.fetchMore({ variables: { after } })}
        empty="Follows, comments and likes will show here."
      >
        {(notification) => <NotificationRow notification={notification} />}
      </PagedList>
    </>
  );
}

function NotificationRow({ notification }: { notification: NotificationRowFragment }) {
  const { subject, actors, message, isRead, updatedAt } = notification;
  const href = !subject
    ? "/"
    : subject.__typename === "User"
      ? `/users/${subject.id}/followers`
      : `/posts/${subject.id}`;
  return (
    <Link className="card notification" href={href}>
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
