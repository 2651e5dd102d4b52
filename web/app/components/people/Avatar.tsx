import { graphql } from "../../generated";
import type { AvatarFragment } from "../../generated/graphql";

graphql(`
  fragment Avatar on User {
    id
    handle
    name
    avatarUrl
  }
`);

/** The user's picture, or their initial on a colour that their handle picks. */
export function Avatar({ user }: { user: AvatarFragment }) {
  if (user.avatarUrl) return <img className="avatar" src={user.avatarUrl} alt="" loading="lazy" />;
  const hue = new TextEncoder().encode(user.handle).reduce((sum, byte) => (sum * 31 + byte) % 360, 0);
  return (
    <span className="avatar" style={{ background: `oklch(0.52 0.11 ${hue})` }} aria-hidden>
      {new Intl.Segmenter().segment(user.name).containing(0)?.segment.toUpperCase()}
    </span>
  );
}
