import { useList } from "../apollo/useList";
import { PostCard } from "../components/post/PostCard";
import { PagedList } from "../components/ui/PagedList";
import { Title } from "../components/ui/Title";
import { graphql } from "../generated";

const BookmarksQuery = graphql(`
  query Bookmarks($first: Int = 20, $after: String) {
    viewer {
      id
      bookmarks(first: $first, after: $after) {
        edges {
          node {
            ...PostCard
          }
        }
        pageInfo {
          ...Paging
        }
      }
    }
  }
`);

export function BookmarksPage() {
  const query = useList(BookmarksQuery, {}, ({ viewer }) => viewer?.bookmarks);
  return (
    <>
      <Title>Bookmarks</Title>
      <h1>Bookmarks</h1>
      <PagedList query={query} empty="The posts that you bookmark are kept here. Only you can see them.">
        {(post) => <PostCard post={post} />}
      </PagedList>
    </>
  );
}
