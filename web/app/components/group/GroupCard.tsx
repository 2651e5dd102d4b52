import type { ReactNode } from "react";
import { Link } from "wouter";
import { count } from "../../format";
import { graphql } from "../../generated";
import type { GroupCardFragment } from "../../generated/graphql";
import { pathOf } from "../../paths";
import { FollowButton } from "../people/FollowButton";

graphql(`
  fragment GroupCard on Group {
    ...FollowState
    description
    imageUrl
    viewerIsAdmin
  }
`);

interface Props {
  group: GroupCardFragment;
  heading?: "h1" | "h2";
  /** The buttons, in place of the one that joins or leaves. */
  children?: ReactNode;
}

export function GroupCard({ group, heading: Heading = "h2", children }: Props) {
  return (
    <article className="card source">
      <div className="row">
        {group.imageUrl && <img className="avatar" src={group.imageUrl} alt="" loading="lazy" />}
        <Heading className="grow">
          <Link href={pathOf(group)}>
            <bdi>{group.name}</bdi>
          </Link>
        </Heading>
        {group.viewerIsAdmin && <span className="tag">Admin</span>}
        {children ?? (!group.viewerIsAdmin && <FollowButton target={group} />)}
      </div>
      <p className="text" dir="auto">
        {group.description}
      </p>
      <p className="muted">
        {group.isPrivate ? "Private" : "Public"} group · {count(group.followerCount, "member")}
      </p>
    </article>
  );
}
