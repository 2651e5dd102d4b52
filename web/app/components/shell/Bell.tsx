import { useSubscription } from "@apollo/client/react";
import { Link, useRoute } from "wouter";
import { graphql } from "../../generated";
import { refresh } from "../../visit";
import { Icon } from "../ui/Icon";

const NotificationReceived = graphql(`
  subscription NotificationReceived {
    notificationReceived {
      edge {
        node {
          kind
          isRead
        }
      }
      viewer {
        id
        unreadNotificationCount
      }
    }
  }
`);

export function Bell({ unread }: { unread: number }) {
  const [listIsShown] = useRoute("/notifications");
  // The event's viewer updates the count by itself.
  useSubscription(NotificationReceived, {
    ignoreResults: true,
    onData({ data }) {
      const notification = data.data?.notificationReceived.edge.node;
      if (!notification || notification.isRead) return;
      // A request and its acceptance change other pages too: a list of requests, and what a profile shows.
      if (listIsShown || ["FOLLOW_REQUEST", "FOLLOW_ACCEPTED"].includes(notification.kind)) refresh();
    },
  });
  return (
    <Link className="button quiet bell" href="/notifications" aria-label={`Notifications, ${unread} unread`}>
      <Icon name="bell" />
      {unread > 0 && (
        <span className="badge" key={unread}>
          {unread > 99 ? "99+" : unread}
        </span>
      )}
    </Link>
  );
}
