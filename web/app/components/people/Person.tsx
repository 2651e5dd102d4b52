import type { ReactNode } from "react";
import { Link } from "wouter";
import type { AvatarFragment } from "../../generated/graphql";
import { pathOf } from "../../paths";
import { Avatar } from "./Avatar";

/** A user's picture and name, as a link to their profile. */
export function Person({ user }: { user: AvatarFragment }) {
  return (
    <Link className="person" href={pathOf(user)}>
      <Avatar user={user} />
      <bdi>{user.name}</bdi>
    </Link>
  );
}

/** A user in a list, with buttons beside them. Anyone can take any name, so it shows the handle too. */
export function PersonRow({ user, children }: { user: AvatarFragment; children?: ReactNode }) {
  return (
    <div className="row">
      <Link className="person with-handle" href={pathOf(user)}>
        <Avatar user={user} />
        <bdi>{user.name}</bdi>{" "}
        <span className="muted">
          @<bdi>{user.handle}</bdi>
        </span>
      </Link>
      {children}
    </div>
  );
}

/** A user's name within a sentence. */
export function UserLink({ user }: { user: { id: string; name: string } }) {
  return (
    <Link href={`/users/${user.id}`}>
      <bdi>{user.name}</bdi>
    </Link>
  );
}
