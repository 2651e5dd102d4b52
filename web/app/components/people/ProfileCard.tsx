import { useState } from "react";
import { Link } from "wouter";
import { graphql } from "../../generated";
import type { ProfileCardFragment } from "../../generated/graphql";
import { useViewer } from "../../useViewer";
import { ReportDialog } from "../post/ReportDialog";
import { Avatar } from "./Avatar";
import { FollowButton } from "./FollowButton";
import { FollowOptionsMenu } from "./FollowOptionsMenu";
import { RelationButton } from "./RelationButton";
import { UserCounts } from "./UserCard";

graphql(`
  fragment ProfileCard on User {
    ...UserCard
    ...Relation
    bio
    isFollowingViewer
  }
`);

export function ProfileCard({ user }: { user: ProfileCardFragment }) {
  const viewer = useViewer();
  const [reporting, setReporting] = useState(false);
  const isOwn = viewer?.id === user.id;
  return (
    <section className="card profile" aria-label="Profile">
      <div className="row">
        <Avatar user={user} />
        <div className="grow">
          <h1>
            <bdi>{user.name}</bdi>
          </h1>
          <p className="muted">
            @<bdi>{user.handle}</bdi> {user.isPrivate && <span className="tag">Private</span>}{" "}
            {user.isFollowingViewer && <span className="tag">Follows you</span>}{" "}
            {user.viewerHasMuted && <span className="tag warning">Muted</span>}{" "}
            {user.viewerHasBlocked && <span className="tag warning">Blocked</span>}
          </p>
        </div>
        <div className="row">
          <FollowButton target={user} />
          <FollowOptionsMenu target={user} />
          {isOwn && (
            <Link className="button" href="/settings">
              Edit profile
            </Link>
          )}
        </div>
      </div>
      <p className="text" dir="auto">
        {user.bio}
      </p>
      <div className="row">
        <UserCounts user={user} />
        <div className="row push">
          {isOwn && user.isPrivate && (
            <Link className="button quiet" href="/settings?show=requests">
              Follow requests
            </Link>
          )}
          {viewer && !isOwn && (
            <>
              <RelationButton user={user} relation="mute" />
              <RelationButton user={user} relation="block" />
              <button className="quiet" onClick={() => setReporting(true)}>
                Report
              </button>
            </>
          )}
        </div>
      </div>
      {reporting && <ReportDialog id={user.id} noun="account" onClose={() => setReporting(false)} />}
    </section>
  );
}
