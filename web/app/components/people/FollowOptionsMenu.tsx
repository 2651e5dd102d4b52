import { useMutation, useQuery } from "@apollo/client/react";
import { graphql } from "../../generated";
import type { FollowStateFragment } from "../../generated/graphql";
import { useRevisit } from "../../visit";
import { Check } from "../ui/Check";
import { Icon } from "../ui/Icon";
import { Menu } from "../ui/Menu";
import { PassingError } from "../ui/Status";

const FollowOptionsQuery = graphql(`
  query CurrentFollowOptions($id: ID!) {
    node(id: $id) {
      id
      ...FollowOptions
    }
  }

  fragment FollowOptions on Followable {
    id
    viewerFollowOptions {
      posts
      comments
      reposts
      notify
    }
  }
`);

const SetFollowOptions = graphql(`
  mutation SetFollowOptions($id: ID!, $input: FollowOptionsInput!) {
    result: setFollowOptions(targetId: $id, input: $input) {
      target {
        ...FollowOptions
      }
    }
  }
`);

const names = {
  posts: "Show posts in your feed",
  comments: "Show their comments",
  reposts: "Show their reposts",
  notify: "Get notified of each post",
};

/** Chooses what the viewer's follow of a user, a topic or a group brings them. */
export function FollowOptionsMenu({ target }: { target: FollowStateFragment }) {
  return target.viewerIsFollowing && <OptionsMenu id={target.id} />;
}

function OptionsMenu({ id }: { id: string }) {
  const query = useQuery(FollowOptionsQuery, { variables: { id } });
  const [send, { error }] = useMutation(SetFollowOptions);
  useRevisit(query.refetch);
  const target = query.data?.node;
  if (!target || !("viewerFollowOptions" in target) || !target.viewerFollowOptions) return null;
  const options = target.viewerFollowOptions;

  const change = (input: Partial<typeof options>) =>
    void send({
      variables: { id, input },
      optimisticResponse: {
        result: {
          __typename: "FollowPayload",
          target: { ...target, viewerFollowOptions: { ...options, ...input } },
        },
      },
    });

  const offered =
    target.__typename === "User"
      ? (["posts", "comments", "reposts", "notify"] as const)
      : (["posts", "notify"] as const);
  return (
    <>
      <Menu name="Follow options" face={<Icon name="sliders" />}>
        {offered.map((option) => (
          <Check key={option} checked={options[option]} onChange={(on) => change({ [option]: on })}>
            {names[option]}
          </Check>
        ))}
      </Menu>
      <PassingError error={error} />
    </>
  );
}
