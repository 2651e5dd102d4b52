import { Link } from "wouter";
import { count } from "../../format";
import { graphql } from "../../generated";
import type { TopicCardFragment } from "../../generated/graphql";
import { pathOf } from "../../paths";
import { FollowButton } from "../people/FollowButton";
import { FollowOptionsMenu } from "../people/FollowOptionsMenu";

graphql(`
  fragment TopicCard on Topic {
    ...FollowState
    name
    description
    imageUrl
    postCount
  }
`);

export function TopicCard({
  topic,
  heading: Heading = "h2",
}: {
  topic: TopicCardFragment;
  heading?: "h1" | "h2";
}) {
  return (
    <article className="card source">
      <div className="row">
        {topic.imageUrl && <img className="avatar" src={topic.imageUrl} alt="" loading="lazy" />}
        <Heading className="grow">
          <Link href={pathOf(topic)}>
            <bdi>{topic.name}</bdi>
          </Link>
        </Heading>
        <FollowButton target={topic} />
        {Heading === "h1" && <FollowOptionsMenu target={topic} />}
      </div>
      <p className="text" dir="auto">
        {topic.description}
      </p>
      <p className="muted">
        Topic · {count(topic.followerCount, "follower")} · {count(topic.postCount, "post")}
      </p>
    </article>
  );
}
