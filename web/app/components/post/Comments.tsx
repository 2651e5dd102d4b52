import { useReactiveVar } from "@apollo/client/react";
import { useRef, useState } from "react";
import { useList } from "../../apollo/useList";
import { count } from "../../format";
import { graphql } from "../../generated";
import type { CommentRulesFragment, ThreadFragment } from "../../generated/graphql";
import { sessionVar } from "../../sessionVar";
import { CommentForm } from "../compose/CommentForm";
import { Icon } from "../ui/Icon";
import { PagedList } from "../ui/PagedList";
import { PostCard } from "./PostCard";

graphql(`
  fragment Thread on Comment {
    ...PostCard
    content
    subject {
      ...CommentRules
    }
  }

  fragment Threads on CommentConnection {
    edges {
      node {
        ...Thread
      }
    }
    pageInfo {
      ...Paging
    }
  }
`);

const CommentsQuery = graphql(`
  query Comments($id: ID!, $first: Int = 20, $after: String) {
    node(id: $id) {
      id
      ... on Commentable {
        commentCount
        comments(topLevelOnly: true, withoutMuted: true, first: $first, after: $after) {
          ...Threads
        }
      }
    }
  }
`);

const RepliesQuery = graphql(`
  query Replies($id: ID!, $first: Int = 20, $after: String) {
    node(id: $id) {
      id
      ... on Comment {
        replies(withoutMuted: true, first: $first, after: $after) {
          ...Threads
        }
      }
    }
  }
`);

/** A page has one box for a reply. This says which comment it is below. */
interface Answering {
  id: string | undefined;
  set: (id: string | undefined) => void;
}

function useAnswering(): Answering {
  const [id, set] = useState<string>();
  return { id, set };
}

/** The comments on a blog or a question, newest first, below a form to add one. */
export function Comments({ subject }: { subject: CommentRulesFragment }) {
  const answering = useAnswering();
  const query = useList(CommentsQuery, { id: subject.id }, ({ node }) =>
    node && "comments" in node ? node.comments : null,
  );
  return (
    <>
      <CommentForm subject={subject} />
      <PagedList query={query} empty="No comments yet.">
        {(comment) => <Thread comment={comment} answering={answering} />}
      </PagedList>
    </>
  );
}

/** What stands below a comment on its own page. */
export function Conversation({ comment }: { comment: ThreadFragment }) {
  const answering = useAnswering();
  return (
    <>
      {comment.subject && !answering.id && <CommentForm subject={comment.subject} replyTo={comment} />}
      <Replies id={comment.id} answering={answering} />
    </>
  );
}

/** The replies to a comment, oldest first. */
function Replies({ id, answering }: { id: string; answering: Answering }) {
  const query = useList(RepliesQuery, { id }, ({ node }) =>
    node && "replies" in node ? node.replies : null,
  );
  return (
    <div className="stack replies">
      <PagedList query={query}>{(reply) => <Thread comment={reply} answering={answering} />}</PagedList>
    </div>
  );
}

/** The comments whose replies are shown. Outside React, so that going back finds them open. */
const opened = sessionVar<Record<string, boolean>>("openThreads", {});

function Thread({ comment, answering }: { comment: ThreadFragment; answering: Answering }) {
  const { id, subject, replyCount } = comment;
  const open = useReactiveVar(opened)[id] ?? false;
  const setOpen = (open: boolean) => opened({ ...opened(), [id]: open });
  const replyButton = useRef<HTMLButtonElement>(null);

  function closeForm(sent: boolean) {
    if (sent) setOpen(true);
    answering.set(undefined);
    replyButton.current?.focus();
  }

  return (
    <>
      <PostCard post={comment} content={comment.content} inThread>
        {subject?.viewerCanComment && (
          <button ref={replyButton} className="quiet" onClick={() => answering.set(id)}>
            Reply
          </button>
        )}
        {replyCount > 0 && (
          <button className="quiet replies-toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
            {count(replyCount, "reply", "replies")} <Icon name="chevron" />
          </button>
        )}
      </PostCard>
      {subject && answering.id === id && (
        <CommentForm subject={subject} replyTo={comment} onClose={closeForm} />
      )}
      {open && <Replies id={id} answering={answering} />}
    </>
  );
}
