import { Link, useLocation, useSearchParams } from "wouter";
import { Composer } from "../components/compose/Composer";
import { Feed } from "../components/feed/Feed";
import { ForYou } from "../components/feed/ForYou";
import { GettingStarted } from "../components/feed/GettingStarted";
import { Choice } from "../components/ui/Choice";
import { Icon } from "../components/ui/Icon";
import { NavLink } from "../components/ui/NavLink";
import { SearchBox } from "../components/ui/SearchBox";
import { Empty } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import type { PostKind } from "../generated/graphql";
import { labelPath } from "../paths";
import { useChoice } from "../useChoice";

/** The label that the third tab starts with. An app with labels of its own would have a tab for each. */
const defaultLabel = "tip";

export function HomePage() {
  const [params] = useSearchParams();
  const [, navigate] = useLocation();
  const label = params.get("label");
  const forYou = params.get("tab") === "for-you";
  const following = !label && !forYou;
  return (
    <>
      <Title>{forYou ? "For you" : label ? `Labelled ${label}` : "Your feed"}</Title>
      <h1 className="unseen">Your feed</h1>
      {/* Only the whole feed is sure to have the new post. */}
      <Composer onPublished={() => navigate("/", { replace: params.size === 0 })} />
      <nav className="tabs" aria-label="Feeds">
        <NavLink href="/" current={following}>
          Following
        </NavLink>
        <NavLink href="/?tab=for-you" current={forYou}>
          For you
        </NavLink>
        <NavLink href={labelPath(label ?? defaultLabel)} current={!forYou && !following}>
          <Icon name="label" /> <bdi>{label ?? defaultLabel}</bdi>
        </NavLink>
      </nav>
      {forYou ? <ForYou /> : label ? <Labelled label={label} /> : <Following />}
    </>
  );
}

const kindsOf = { All: undefined, Blogs: ["BLOG"], Questions: ["QUESTION"] } satisfies Record<
  string,
  PostKind[] | undefined
>;

function Following() {
  const choice = useChoice(["All", "Blogs", "Questions"]);
  const kinds = kindsOf[choice.value];
  return (
    <>
      <Choice {...choice} />
      <Feed key={choice.value} kinds={kinds}>
        {(isEmpty) => (
          <>
            {isEmpty && (
              <Empty>
                Nothing here yet. <Link href="/search">Find people and topics</Link> to follow.
              </Empty>
            )}
            {!kinds && <GettingStarted feedIsEmpty={isEmpty} />}
          </>
        )}
      </Feed>
    </>
  );
}

function Labelled({ label }: { label: string }) {
  const [, navigate] = useLocation();
  return (
    <>
      <SearchBox name="Label" text={label} onSearch={(other) => other && navigate(labelPath(other))} />
      <Feed key={label} filter={{ labels: [label] }}>
        {(isEmpty) => isEmpty && <Empty>No post in your feed has the label “{label}”.</Empty>}
      </Feed>
    </>
  );
}
