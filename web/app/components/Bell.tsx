import { useSubscription } from "@apollo/client/react";
import { Link, useRoute } from "wouter";
import { graphql } from "../generated";
import { refresh } from "../visit";
import { Icon } from "./Icon";

const NotificationReceived = graphql(`
  subscription NotificationReceived {
    notificationReceived {
      edge {
        node {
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
    onData: ({ data }) => listIsShown && !data.data?.notificationReceived.edge.node.isRead && refresh(),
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
