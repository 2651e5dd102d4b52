import { useQuery } from "@apollo/client/react";
import { useAction } from "../../apollo/useAction";
import { submit } from "../../form";
import { lines } from "../../format";
import { graphql } from "../../generated";
import type { EditableFragment } from "../../generated/graphql";
import { handlesIn, useMentions } from "../../mentions";
import { useDraft } from "../../useDraft";
import { useRevisit } from "../../visit";
import { Empty, ErrorNote, Pending } from "../ui/Status";
import { AudienceField } from "./AudienceField";
import { blankDraft, inputOf, labelsOf, type PostDraft } from "./postDraft";
import { PostFields } from "./PostFields";

const PostToEdit = graphql(`
  query PostToEdit($id: ID!) {
    node(id: $id) {
      id
      ...Editable
    }
  }

  fragment Editable on Post {
    id
    content
    ...Mentions
    ...PostTags
    ... on Commentable {
      whoCanComment
    }
    ... on Blog {
      title
      hasTitle
      imageUrls
    }
    ... on Question {
      title
    }
  }
`);

const EditPost = graphql(`
  mutation EditPost($input: EditPostInput!) {
    editPost(input: $input) {
      post {
        ...Editable
        ...PostCard
      }
    }
  }
`);

/** Takes a card's place while its post is edited. A card has only an excerpt, so it fetches the text. */
export function PostEditor({ id, onClose }: { id: string; onClose: () => void }) {
  const query = useQuery(PostToEdit, { variables: { id } });
  useRevisit(query.refetch);
  if (!query.data) return <Pending query={query} />;
  const post = query.data.node;
  if (!post || !("content" in post)) return <Empty>This post is gone.</Empty>;
  return <EditForm post={post} onClose={onClose} />;
}

function draftOf(post: EditableFragment): PostDraft {
  const draft = { ...blankDraft, kind: post.__typename, content: post.content };
  if (post.__typename === "Comment") return draft;
  return {
    ...draft,
    title: post.__typename === "Question" || post.hasTitle ? post.title : "",
    images: post.__typename === "Blog" ? post.imageUrls.join("\n") : "",
    topics: post.topics,
    labels: post.labels.join(", "),
    audience: post.audience,
    whoCanComment: post.whoCanComment,
    lifetime: post.expiresAt ? "unchanged" : "never",
  };
}

function EditForm({ post, onClose }: { post: EditableFragment; onClose: () => void }) {
  const mentions = useMentions();
  const saving = useAction();
  const loading = mentions.loading || saving.loading;
  const saved = draftOf(post);
  const form = useDraft(`edit of ${post.id}`, saved);
  const { draft } = form;
  const isComment = post.__typename === "Comment";

  function close() {
    form.discard();
    onClose();
  }

  const save = submit(async () => {
    const named = await mentions.findIds(draft.content, post.mentions);
    if (!named) return;
    // A mention that the text never showed, as of a user who has a new handle, stays.
    const shown = handlesIn(post.content);
    const kept = post.mentions.filter((user) => !shown.includes(user.handle.toLowerCase()));
    const input = {
      id: post.id,
      ...(isComment ? { content: draft.content } : inputOf(draft)),
      // A label from another client may hold a comma, which this form would split.
      labels: draft.labels === saved.labels ? undefined : labelsOf(draft),
      title: draft.title || undefined,
      mentionIds: [...new Set([...named, ...kept.map((user) => user.id)])],
      imageUrls: post.__typename === "Blog" ? lines(draft.images) : undefined,
    };
    if (await saving.run(EditPost, { input })) close();
  });

  return (
    <form className="card" aria-label="Edit post" onSubmit={save}>
      <PostFields
        form={form}
        saved={{ hasTitle: saved.title !== "", expiresAt: isComment ? null : post.expiresAt }}
        readOnly={loading}
      />
      <ErrorNote error={mentions.error ?? saving.error} />
      <div className="row end">
        {!isComment && <AudienceField form={form} group={post.group} />}
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button className="primary" disabled={loading}>
          Save
        </button>
      </div>
    </form>
  );
}
