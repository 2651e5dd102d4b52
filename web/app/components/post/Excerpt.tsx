import { Link } from "wouter";
import { graphql } from "../../generated";
import type { ExcerptFragment } from "../../generated/graphql";
import { PostText } from "./PostText";

// One character more than is shown tells whether the text goes on.
graphql(`
  fragment Excerpt on Post {
    id
    excerpt(length: 281)
    ...Mentions
  }
`);

const maxCharacters = 280;
const maxLines = 5;
const segmenter = new Intl.Segmenter();

/** The start of a post's text, with a link to the rest if there is more. */
export function Excerpt({ post }: { post: ExcerptFragment }) {
  const text = post.excerpt;
  const end = text.length > maxCharacters ? [...segmenter.segment(text)][maxCharacters]?.index : undefined;
  const shown = text.slice(0, end).split("\n", maxLines).join("\n").trimEnd();
  const cut = end !== undefined || shown !== text.trimEnd();
  return (
    <PostText post={post} text={shown}>
      {cut && (
        <>
          … <Link href={`/posts/${post.id}`}>Read more</Link>
        </>
      )}
    </PostText>
  );
}
