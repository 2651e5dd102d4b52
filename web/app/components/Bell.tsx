import { useSubscription } from "@apollo/client/react";
import { Link } from "wouter";
import { graphql } from "../generated";
import { Icon } from "./Icon";

const NotificationReceived = graphql(`
  subscription NotificationReceived {
    notificationReceived {
      viewer {
        id
        unreadNotificationCount
      }
    }
  }
`);

export function Bell({ unread }: { unread: number }) {
  // The event's viewer updates the count by itself. Evicting the list makes an open one refetch.
  useSubscription(NotificationReceived, {
    ignoreResults: true,
    onData: ({ client }) => client.cache.evict({ fieldName: "notifications" }),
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
