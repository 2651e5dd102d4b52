package main

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/feedline/feedline/bench/load"
)

// homeQuery is a copy of the one in web/app/pages/HomePage.tsx, with its fragments.
const homeQuery = `
	query Feed($kinds: [PostKind!], $first: Int = 20, $cursor: FeedCursor) {
		feed(first: $first, cursor: $cursor, kinds: $kinds, includeOwn: true, includeReposts: true) {
			minTime offset edges { cursor repost { ...RepostedBy } node { ...PostCard } } pageInfo { ...Paging startCursor }
		}
	}
	fragment PostCard on Post {
		...LikeState ...RepostState createdAt editedAt ...Excerpt author { ...Avatar isPrivate }
		... on Blog { title imageUrls commentCount topics { id name } }
		... on Question { title commentCount ...FollowState topics { id name } }
		... on Comment { replyCount ...CommentContext }
	}
	fragment RepostedBy on Repost { createdAt by { id name } }
	fragment LikeState on Post { id likeCount viewerHasLiked }
	fragment RepostState on Post { id repostCount viewerHasReposted }
	fragment Excerpt on Post { id excerpt(length: 281) ...Mentions }
	fragment Mentions on Post { mentions { id handle } }
	fragment Avatar on User { id handle name avatarUrl }
	fragment FollowState on Followable { id followerCount viewerIsFollowing ... on User { isPrivate viewerHasRequestedFollow } }
	fragment CommentContext on Comment {
		subject { id ... on Blog { title } ... on Question { title } }
		replyTo { id author { id name } }
	}
	fragment Paging on PageInfo { hasNextPage endCursor }`

// asApollo returns what Apollo Client sends for the first page of a feed's query: the text indented, with
// __typename in every selection but the root, the operation's name, its variables and the library's name.
func asApollo(query string) load.Operation {
	document, err := parser.ParseQuery(&ast.Source{Input: query})
	if err != nil {
		panic(err) // The queries are constants.
	}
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
