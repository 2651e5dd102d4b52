package main

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/internal/base/collect"
)

// prepareHome times the example app's home page against the warm page.
func prepareHome(ctx context.Context, s *site) {
	if !s.hasTable(ctx, "rankings") { // An older build lacks some of the page's fields.
		return
	}
	s.startWarmFeedline(ctx)
	// The home page has the reader's own posts too, which come from their outbox.
	s.buildWindows(ctx, `{ feed(first: 0, includeOwn: true) { offset } }`)
	warm := s.enterWarmPage(ctx, "Warm page")
	home := s.enterPage(ctx, "Home page", s.feedline, asApollo(homeQuery), s.checkHomePage)
	s.showRateRatio("The example app's home page, rate against the warm page", home, warm)
}

const firstPageSQL = ` ORDER BY p.created_ms DESC, p.id DESC LIMIT 20`

// checkHomePage checks the posts, authors and reposters of a first page with includeOwn and includeReposts.
func (s *site) checkHomePage(ctx context.Context, reader int64, body []byte) {
	rows, _ := s.db.Query(ctx, `
		SELECT ARRAY[post, 'user_' || author_id, reposter] FROM (
			(SELECT p.created_ms, p.id, p.kind || '_' || p.id AS post, p.author_id, '' AS reposter
			FROM posts p WHERE `+inWholeFeedSQL+firstPageSQL+`)
			UNION ALL
			SELECT r.created_ms, r.id, p.kind || '_' || p.id, p.author_id, 'user_' || r.user_id
			FROM reposts r JOIN posts p ON p.id = r.post_id WHERE `+repostInFeedSQL+`
		) p`+firstPageSQL, reader)
	want := must(pgx.CollectRows(rows, pgx.RowTo[[]string]))
	got := collect.Map(gjson.GetBytes(body, "data.feed.edges").Array(), func(edge gjson.Result) []string {
		return []string{edge.Get("node.id").String(), edge.Get("node.author.id").String(), edge.Get("repost.by.id").String()}
	})
	if !slices.EqualFunc(got, want, slices.Equal) {
		failf("for reader %d the posts, authors and reposters are %v, not %v", reader, got, want)
	}
}

// homeQuery is a copy of the one in web/app/components/feed/Feed.tsx, with its fragments.
const homeQuery = `
	query Feed($kinds: [PostKind!], $filter: PostFilter, $first: Int = 20, $cursor: FeedCursor) {
		feed(first: $first, cursor: $cursor, kinds: $kinds, filter: $filter, includeOwn: true, includeReposts: true) {
			minTime offset edges { cursor repost { ...RepostedBy } node { ...PostCard } } pageInfo { ...Paging startCursor }
		}
	}
	fragment LikeState on Post { id likeCount viewerHasLiked viewerReaction reactions { reaction count } }
	fragment RepostState on Post { id repostCount viewerHasReposted viewerCanRepost }
	fragment BookmarkState on Post { id viewerHasBookmarked }
	fragment PostMenu on Post {
		id viewerCanDelete author { id }
		... on Commentable { isPinned viewerHasMutedThread group { id viewerIsAdmin } }
	}
	fragment Avatar on User { id handle name avatarUrl }
	fragment PostHeader on Post { id createdAt editedAt author { ...Avatar } ... on Commentable { group { id name } } }
	fragment PostTags on Post {
		labels
		... on Commentable { audience expiresAt viewerHasMutedThread group { id isPrivate } }
		... on Blog { topics { id name } }
		... on Question { topics { id name } }
	}
	fragment Mentions on Post { mentions { id handle } }
	fragment Excerpt on Post { id excerpt(length: 281) ...Mentions }
	fragment BlockState on User { isPrivate viewerHasBlocked viewerCanSeePosts }
	fragment FollowState on Followable {
		id followerCount viewerIsFollowing viewerCanFollow
		... on User { name isPrivate viewerHasRequestedFollow ...BlockState }
		... on Group { name isPrivate viewerHasRequestedFollow }
	}
	fragment CommentContext on Comment {
		subject { id ... on Blog { title } ... on Question { title } } replyTo { id author { id name } }
	}
	fragment RepostedBy on Repost { createdAt by { id name } }
	fragment PostCard on Post {
		...LikeState ...RepostState ...BookmarkState ...PostMenu ...PostHeader ...PostTags ...Excerpt
		author { id viewerHasMuted viewerHasBlocked }
		... on Blog { title hasTitle imageUrls commentCount }
		... on Question { title commentCount ...FollowState }
		... on Comment { imageUrls replyCount ...CommentContext }
	}
	fragment Paging on PageInfo { hasNextPage endCursor }`

// asApollo returns what Apollo Client sends for the first page of a feed's query: the text indented, with
// __typename in every selection but the root, the operation's name, its variables and the library's name.
func asApollo(query string) load.Operation {
	document := must(parser.ParseQuery(&ast.Source{Input: query}))
	operation := document.Operations[0]
	operation.SelectionSet = withTypenames(operation.SelectionSet)[:len(operation.SelectionSet)]
	for _, fragment := range document.Fragments {
		fragment.SelectionSet = withTypenames(fragment.SelectionSet)
	}
	var text strings.Builder
	formatter.NewFormatter(&text, formatter.WithIndent("  ")).FormatQueryDocument(document)
	return load.Operation{
		Name: operation.Name, Query: text.String(), Variables: map[string]any{"first": pageSize},
		Extensions: map[string]any{"clientLibrary": map[string]any{"name": "@apollo/client", "version": "4.3.8"}},
	}
}

// withTypenames ends a selection, and each one inside it, with __typename.
func withTypenames(set ast.SelectionSet) ast.SelectionSet {
	if len(set) == 0 {
		return nil
	}
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			s.SelectionSet = withTypenames(s.SelectionSet)
		case *ast.InlineFragment:
			s.SelectionSet = withTypenames(s.SelectionSet)
		}
	}
	return append(set, &ast.Field{Name: "__typename"})
}
