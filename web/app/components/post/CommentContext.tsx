import { Link } from "wouter";
import { graphql } from "../../generated";
import type { CommentContextFragment } from "../../generated/graphql";
import { UserLink } from "../people/Person";

graphql(`
  fragment CommentContext on Comment {
    subject {
      id
      ... on Blog {
        title
      }
      ... on Question {
        title
      }
    }
    replyTo {
      id
      author {
        id
        name
      }
    }
  }
`);

/** Says what a comment answers, where it stands outside its thread. */
export function CommentContext({ comment: { subject, replyTo } }: { comment: CommentContextFragment }) {
  return (
    <p className="muted subject">
      {replyTo ? (
        <>
          Replied to <UserLink user={replyTo.author} />
        </>
      ) : (
        "Commented"
      )}{" "}
      on {subject ? <Link href={`/posts/${subject.id}`}>{subject.title}</Link> : "a deleted or private post"}
    </p>
  );
}
