import { Link } from "wouter";
import { useAction } from "../../apollo/useAction";
import { submit } from "../../form";
import { graphql } from "../../generated";
import type { AvatarFragment, Commenters, CommentRulesFragment } from "../../generated/graphql";
import { useMentions } from "../../mentions";
import { useToken } from "../../token";
import { useDraft } from "../../useDraft";
import { useReturnTo } from "../../useReturnTo";
import { ErrorNote } from "../ui/Status";

graphql(`
  fragment CommentRules on Commentable {
    id
    whoCanComment
    viewerCanComment
  }
`);

const AddComment = graphql(`
  mutation AddComment($input: AddCommentInput!) {
    addComment(input: $input) {
      comment {
        id
      }
    }
  }
`);

const refusals: Record<Commenters, string> = {
  NOBODY: "Comments are turned off.",
  FOLLOWERS: "Only the author’s followers can comment.",
  EVERYONE: "You cannot comment on this post.",
};

interface Props {
  subject: CommentRulesFragment;
  /** The comment to answer. */
  replyTo?: { id: string; author: AvatarFragment };
  /** Given for a form that the user has opened, which takes the focus. */
  onClose?: (sent: boolean) => void;
}

/** Comments on a blog or a question, or answers one of its comments. */
export function CommentForm({ subject, replyTo, onClose }: Props) {
  const signedIn = useToken() !== null;
  const returnTo = useReturnTo();
  const { draft, bind, discard } = useDraft(`comment on ${(replyTo ?? subject).id}`, { content: "" });
  const mentions = useMentions();
  const adding = useAction();
  const loading = mentions.loading || adding.loading;
  const noun = replyTo ? "reply" : "comment";

  const send = submit(async () => {
    const mentionIds = await mentions.findIds(draft.content);
    if (!mentionIds) return;
    const input = { subjectId: subject.id, replyToId: replyTo?.id, mentionIds, ...draft };
    if (!(await adding.run(AddComment, { input }))) return;
    discard();
    onClose?.(true);
  });

  if (!signedIn && subject.whoCanComment !== "NOBODY")
    return (
      <p className="muted center">
        <Link href="/sign-in" state={returnTo}>
          Sign in
        </Link>{" "}
        to {noun}.
      </p>
    );
  const refusal = !subject.viewerCanComment && (
    <p className="muted center">{refusals[subject.whoCanComment]}</p>
  );
  // Words that were typed before the comments closed stay on the page, to be copied.
  if (refusal && !draft.content) return refusal;
  return (
    <form className="card" onSubmit={send} onKeyDown={(event) => event.key === "Escape" && onClose?.(false)}>
      {replyTo && (
        <p className="muted subject">
          Replying to <bdi>{replyTo.author.name}</bdi> @<bdi>{replyTo.author.handle}</bdi>
        </p>
      )}
      <textarea
        {...bind("content")}
        aria-label={replyTo ? `Your reply to ${replyTo.author.name}` : "Your comment"}
        placeholder={`Add a ${noun}`}
        dir="auto"
        readOnly={loading}
        autoFocus={!!onClose}
        required
      />
      <ErrorNote error={mentions.error ?? adding.error} />
      <div className="row end">
        {refusal}
        {onClose && (
          <button type="button" onClick={() => onClose(false)}>
            Cancel
          </button>
        )}
        <button className="primary" disabled={loading || !!refusal}>
          {replyTo ? "Reply" : "Comment"}
        </button>
      </div>
    </form>
  );
}
