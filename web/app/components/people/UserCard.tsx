import type { ReactNode } from "react";
import { count } from "../../format";
import { graphql } from "../../generated";
import type { UserCardFragment } from "../../generated/graphql";
import { FollowButton } from "./FollowButton";
import { PersonRow } from "./Person";

graphql(`
  fragment UserCard on User {
    ...Avatar
    ...FollowState
    followeeCount
    commentCount
  }
`);

/** `children` are more buttons. */
export function UserCard({ user, children }: { user: UserCardFragment; children?: ReactNode }) {
  return (
    <article className="card source">
      <PersonRow user={user}>
        <FollowButton target={user} />
      </PersonRow>
      {children ? (
        <div className="row">
          <UserCounts user={user} />
          {children}
        </div>
      ) : (
        <UserCounts user={user} />
      )}
    </article>
  );
}

export function UserCounts({ user }: { user: UserCardFragment }) {
  return (
    <p className="muted">
      {count(user.followerCount, "follower")} · {user.followeeCount.toLocaleString()} following ·{" "}
      {count(user.commentCount, "comment")}
    </p>
  );
}
