import { useMutation, useQuery } from "@apollo/client/react";
import { Link } from "wouter";
import { submit } from "../form";
import { graphql } from "../generated";
import { useToken } from "../token";
import { PagedList } from "./PagedList";
import { PostCard } from "./PostCard";
import { ErrorNote, Pending } from "./Status";

const CommentsQuery = graphql(`
  query Comments($id: ID!, $after: String) {
    node(id: $id) {
      id
      ... on Commentable {
        commentCount
        comments(after: $after) {
          edges {
            cursor
            node {
              ...PostCard
              content
            }
          }
          pageInfo {
            ...Paging
          }
        }
      }
    }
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

/** The comments on a blog or a question, below a form to add one. */
export function Comments({ id }: { id: string }) {
  const signedIn = useToken() !== null;
  const query = useQuery(CommentsQuery, { variables: { id } });
  const [addComment, { client, loading, error }] = useMutation(AddComment, {
    refetchQueries: [CommentsQuery],
  });
  const subject = query.data?.node;

  const send = submit(async (field, form) => {
    const { data } = await addComment({ variables: { input: { subjectId: id, content: field("content") } } });
    if (!data) return;
    form.reset();
    client.cache.evict({ fieldName: "feed" });
  });

  return (
    <>
      {signedIn ? (
        <form className="card" onSubmit={send}>
          <textarea
            name="content"
            aria-label="Your comment"
            placeholder="Add a comment"
            dir="auto"
            required
          />
          <ErrorNote error={error} />
          <button className="primary end" disabled={loading}>
            Comment
          </button>
        </form>
      ) : (
        <p className="muted">
          <Link href="/sign-in">Sign in</Link> to comment.
        </p>
      )}
      {!query.data && <Pending query={query} />}
      {subject && "comments" in subject && (
        <PagedList
          list={subject.comments}
          more={(after) => query.fetchMore({ variables: { after } })}
          empty="No comments yet."
        >
          {(comment) => <PostCard post={comment} content={comment.content} inThread />}
        </PagedList>
      )}
    </>
  );
}
