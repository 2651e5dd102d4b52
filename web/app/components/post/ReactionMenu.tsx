import { useMutation, useQuery } from "@apollo/client/react";
import { graphql } from "../../generated";
import type { LikeStateFragment } from "../../generated/graphql";
import { useRequireSignIn } from "../../useRequireSignIn";
import { Icon } from "../ui/Icon";
import { Menu } from "../ui/Menu";
import { PassingError, Pending } from "../ui/Status";
import { Like, Unlike } from "./LikeButton";

const ReactionsQuery = graphql(`
  query Reactions {
    reactions
  }
`);

/** The pictures of the default reactions. The server may have others, which show by their names. */
const emoji = new Map(
  Object.entries({ like: "❤️", love: "😍", laugh: "😂", wow: "😮", sad: "😢", angry: "😠" }),
);

/** Shows a post's most used reactions, and opens a list of all with their counts, to choose one from. */
export function ReactionMenu({ post }: { post: LikeStateFragment }) {
  const requireSignIn = useRequireSignIn();
  const [like, liking] = useMutation(Like);
  const [unlike, unliking] = useMutation(Unlike);
  const top = post.reactions.flatMap(({ reaction }) => (reaction !== "like" && emoji.get(reaction)) || []);

  function choose(reaction: string) {
    if (!requireSignIn() || liking.loading || unliking.loading) return;
    liking.reset();
    unliking.reset();
    if (reaction === post.viewerReaction) void unlike({ variables: { id: post.id } });
    else void like({ variables: { id: post.id, reaction } });
  }

  return (
    <>
      <Menu
        name="Reactions"
        face={
          top.length > 0 ? <span className="emoji">{top.slice(0, 2).join("")}</span> : <Icon name="smile" />
        }
      >
        <Reactions post={post} onChoose={choose} />
      </Menu>
      <PassingError error={liking.error ?? unliking.error} />
    </>
  );
}

function Reactions({ post, onChoose }: { post: LikeStateFragment; onChoose: (reaction: string) => void }) {
  const query = useQuery(ReactionsQuery, { fetchPolicy: "cache-first" });
  if (!query.data) return <Pending query={query} />;
  return query.data.reactions.map((name) => (
    <button
      key={name}
      className="reaction"
      aria-pressed={name === post.viewerReaction}
      onClick={() => onChoose(name)}
    >
      <span className="emoji" aria-hidden>
        {emoji.get(name)}
      </span>
      <span className="grow">{name}</span>{" "}
      <span className="muted">{post.reactions.find(({ reaction }) => reaction === name)?.count}</span>
    </button>
  ));
}
