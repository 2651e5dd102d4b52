package gate_test

import (
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/test/testenv"
	"github.com/feedline/feedline/internal/view/gate"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const viewerID = 1

// everyCombinationSQL generates users with every combination of the facts that the rules ask about a user,
// as bits of their id. Each has a root in every state, and each root a comment by every kind of author,
// hidden and not. Topics, answered comments, reposts, labels and the options of follows are drawn from a fixed seed.
const everyCombinationSQL = `
	SELECT setseed(0.5);
	INSERT INTO users (id, handle) VALUES (1, 'viewer');
	INSERT INTO users (id, handle, deleted, is_suspended, is_private)
	SELECT id, id, id & 1 > 0, id & 3 = 2, id & 5 = 4 FROM generate_series(64, 127) id;
	INSERT INTO follows (follower_id, target_id, target_kind) SELECT 1, id, 'user' FROM users WHERE id & 8 > 0;
	INSERT INTO blocks SELECT id, 1 FROM users WHERE id & 16 > 0;
	INSERT INTO mutes SELECT 1, id FROM users WHERE id & 32 > 0;
	INSERT INTO closed_roots SELECT id FROM users WHERE deleted AND id & 2 > 0;
	INSERT INTO topics (id, external_id) VALUES (2, 'followed'), (3, 'not followed');
	INSERT INTO follows (follower_id, target_id, target_kind) VALUES (1, 2, 'topic'), (1, 4, 'topic'); -- 4 has been deleted
	SELECT setval('ids', 1000);

	INSERT INTO posts (kind, author_id, title, content, is_hidden, topic_ids)
	SELECT 'question', id, state, followed, state = 'hidden', ARRAY[2 + floor(3 * random())]
	FROM users, unnest('{open,hidden,deleted,closed}'::text[]) state, unnest('{followed,not}'::text[]) followed ORDER BY 2, 3, 4;
	INSERT INTO follows (follower_id, target_id, target_kind) SELECT 1, id, 'question' FROM posts WHERE content = 'followed';
	INSERT INTO posts (kind, author_id, subject_id, content, is_hidden, reply_to_id)
	SELECT 'comment', author.id, root.id, '', hidden, CASE WHEN random() < 0.3 THEN 1521 + floor(10000 * random()) END
	FROM posts root, users author, unnest('{false,true}'::boolean[]) hidden
	-- Whether a comment's author is private decides nothing, and once they are deleted or suspended little else does.
	WHERE author.id = 1 OR (author.id & 4 = 0 AND (author.id & 3 = 0 OR author.id IN (73, 74))) ORDER BY 3, 2, 5;
	INSERT INTO closed_roots SELECT id FROM posts WHERE title = 'closed';
	DELETE FROM posts WHERE title IN ('deleted', 'closed');

	-- A group is private, deleted, followed and run by the viewer as the bits of its id say. Users have a blog
	-- for each audience and group, some of which expire, with a comment by someone who is drawn.
	INSERT INTO groups (id, is_private) SELECT id, id & 1 > 0 FROM generate_series(16, 31) id WHERE id & 2 = 0;
	INSERT INTO uncleared (id, kind) SELECT id, 'group' FROM generate_series(16, 31) id WHERE id & 2 > 0;
	INSERT INTO follows (follower_id, target_id, target_kind) SELECT 1, id, 'group' FROM generate_series(16, 31) id WHERE id & 12 > 0;
	INSERT INTO group_admins SELECT 1, id FROM generate_series(16, 31) id WHERE id & 8 > 0;
	INSERT INTO posts (kind, author_id, content, audience, expires_ms, group_id, in_private_group)
	SELECT 'blog', author.id, '', audience, expires_ms, nullif(in_group, 15), in_group & 17 = 17
	FROM users author, unnest('{NULL,followers,author}'::text[]) audience, unnest('{NULL,1,99999999999999}'::bigint[]) expires_ms, generate_series(15, 27) in_group
	WHERE author.id < 96 AND (author.id & 3 = 0 OR author.id IN (65, 66)) AND (expires_ms IS NULL OR in_group IN (15, 16, 24, 25)) ORDER BY 2, 4, 5, 6;
	INSERT INTO posts (kind, author_id, subject_id, content)
	SELECT 'comment', (ARRAY[1, 64, 72, 72, 88, 104])[1 + floor(6 * random())], id, '' FROM posts WHERE kind = 'blog' ORDER BY id;

	INSERT INTO reposts (user_id, post_id, created_ms)
	SELECT CASE WHEN random() < 0.1 THEN 1 ELSE 64 + 8 * floor(8 * random()) + floor(3 * random() ^ 4) END, id, created_ms + floor(2 * random()) * 1e9
	FROM posts WHERE random() < 0.3 ORDER BY id;
	UPDATE posts SET labels = (ARRAY['{a}', '{b}', '{a,b}', NULL])[1 + floor(4 * random())]::text[],
		image_urls = CASE WHEN random() < 0.6 THEN '{https://example.com/a.png}' ELSE image_urls END WHERE random() < 0.6;
	INSERT INTO follow_options SELECT follower_id, target_id, random() < 0.5, random() < 0.5, random() < 0.5, false FROM follows WHERE random() < 0.4;
	-- Any comment may be a parent, and threads count as so long that UnseenParents does not read them whole.
	UPDATE posts SET reply_count = 1 WHERE kind = 'comment';
	UPDATE posts SET comment_count = 1000 WHERE kind <> 'comment';
	UPDATE users SET followed_user_count = 32 WHERE id = 1;
	ANALYZE`

func TestTheRulesAgreeInGoAndInSQL(t *testing.T) {
	ctx, all := t.Context(), social.Newest(1_000_000)
	store, err := postgres.Open(ctx, testenv.Database(t), postgres.Options{Timeout: time.Minute, CacheBytes: 64 << 20, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer store.Close()
	_, err = store.Migrate(ctx)
	require.NoError(t, err)
	require.NoError(t, db.Exec(ctx, store.DB().Untimed(), everyCombinationSQL, nil))
	entries, err := db.Query[social.Entry](ctx, store.DB().Reads(),
		`SELECT created_ms, id, kind::text FROM posts UNION ALL SELECT created_ms, id, 'repost' FROM reposts ORDER BY 1 DESC, 2 DESC`, nil)
	require.NoError(t, err)
	filters, err := store.FeedFilters(ctx, []social.ID{viewerID})
	require.NoError(t, err)

	// requireSame compares the entries that Go keeps with those that SQL has found.
	requireSame := func(what any, kept []*gate.Post, found social.Stretch) {
		inSQL := collect.Set(found.Entries)
		for i, entry := range entries {
			require.Equal(t, inSQL[entry], kept[i] != nil, "%+v: %s", what, entry.Ref())
		}
		require.Greater(t, len(found.Entries), 5, what)
	}
	user := social.Caller{UserID: viewerID}
	for _, viewer := range []social.Caller{{}, user, social.Unrestricted()} {
		g := gate.New(store, social.Policy{}, viewer)
		kept, err := g.Posts(ctx, social.EntryIDs(entries)) // A repost's id names no post.
		require.NoError(t, err)
		found, err := store.List(ctx, viewer, social.WholeList(social.AllPosts), 0, all)
		require.NoError(t, err)
		requireSame(viewer, kept, found)
		requireListsSkipNothingVisible(t, store, viewer)

		v, args := rule.ViewerOf(viewer)
		filter := map[bool]*social.FeedFilter{true: filters[0], false: {}}[viewer == user]
		type verdict struct {
			ID                     social.ID
			Seen, Offered, HasList bool
		}
		require.NoError(t, db.ForEach(ctx, store.DB().Reads(),
			`SELECT id, `+v.CanSeeUser("u.id")+`, `+v.VisibleAndNotMuted("u.id")+`, `+v.CanSeeListsOf("u.id")+` FROM users u`, args, func(sql verdict) {
				row, err := store.User(ctx, sql.ID)
				require.NoError(t, err)
				require.Equal(t, sql.Seen, social.CanSeeUser(viewer, row), "%+v: user %d", viewer, sql.ID)
				require.Equal(t, sql.Offered, filter.VisibleAndNotMuted(row), "%+v: user %d", viewer, sql.ID)
				if sql.Seen && !viewer.Service {
					closed, err := g.ClosedLists(ctx, social.Followers, g.AdmitUsers(row))
					require.NoError(t, err)
					require.Equal(t, sql.HasList, !closed[sql.ID], "%+v: user %d", viewer, sql.ID)
				}
			}))
	}

	for _, feed := range []social.Feed{
		social.DefaultFeed(viewerID), social.WholeFeed(viewerID),
		{Reader: viewerID, Kinds: social.AllPostKinds(), IncludeOwn: true, IncludeReposts: true},
		{Reader: viewerID, Kinds: social.SetOf(social.KindQuestion), IncludeOwn: true},
		{Reader: viewerID, Kinds: social.AllPostKinds(), IncludeReposts: true, Filter: &social.PostFilter{Labels: []string{"a", "b"}, HasImages: new(false)}},
		{Reader: viewerID, Kinds: social.AllPostKinds(), Filter: &social.PostFilter{WithoutLabels: []string{"a"}, HasImages: new(true)}},
		{Reader: viewerID, Kinds: social.AllPostKinds(), Filter: &social.PostFilter{From: []social.Ref{social.TopicRef(3), social.GroupRef(20), social.GroupRef(21), social.UserRef(64), social.UserRef(76)}}},
	} {
		g := gate.New(store, social.Policy{}, user).WithFeedFilter(filters[0])
		kept, err := g.EntriesThatPass(ctx, social.EntryRefs(entries), feed.Filter)
		require.NoError(t, err)
		_, err = g.KeepInFeed(ctx, feed, filters[0], kept)
		require.NoError(t, err)
		found, err := store.Feed(ctx, user, feed, all)
		require.NoError(t, err)
		requireSame(feed, kept, found)
		rough, err := store.RoughFeed(ctx, user, feed, all)
		require.NoError(t, err)
		inRough := collect.Set(rough.Entries)
		for _, entry := range found.Entries {
			require.True(t, inRough[entry], "%+v: the rough feed lacks %s", feed, entry.Ref())
		}

		feedRule, args := rule.FeedOf(user, feed)
		for _, kind := range feed.Kinds.Kinds() {
			requireImplies(t, store, postsWithLanes(kind), feedRule.Keeps(), feedRule.MayKeepLane(kind), args)
		}
	}

	// IsInFeedOf is the feed rule once more, for the blogs and questions of others.
	subjects := social.Feed{Reader: viewerID, Kinds: social.SetOf(social.SubjectKinds()...)}
	g := gate.New(store, social.Policy{}, user).WithFeedFilter(filters[0])
	kept, err := g.EntriesThatPass(ctx, social.EntryRefs(entries), nil)
	require.NoError(t, err)
	_, err = g.KeepInFeed(ctx, subjects, filters[0], kept)
	require.NoError(t, err)
	const sources = `p.author_id || ARRAY(SELECT id FROM topics WHERE id = ANY (p.topic_ids) UNION ALL SELECT id FROM groups WHERE id = p.group_id)`
	found, err := db.Query[social.Entry](ctx, store.DB().Reads(), `
		SELECT created_ms, id, kind::text FROM posts p
		WHERE kind <> 'comment' AND author_id <> `+rule.Reader+` AND `+rule.IsInFeedOf(rule.Reader, sources), db.Args{"reader": viewerID})
	require.NoError(t, err)
	requireSame("IsInFeedOf", kept, social.Stretch{Entries: found})
}

// requireListsSkipNothingVisible checks the shortcuts that lists take before they apply the rule: a lane with a
// visible post is never skipped, and no unseen parent is missed, whose replies would then be lost.
func requireListsSkipNothingVisible(t *testing.T, store *postgres.Store, viewer social.Caller) {
	t.Helper()
	v, args := rule.ViewerOf(viewer)
	byAuthor := rule.OutboxParts(social.KindUser, social.AllPostKinds())[0]
	for _, kind := range social.AllPostKinds().Kinds() {
		requireImplies(t, store, postsWithLanes(kind), v.CanSeePost("p"), v.MaySeeLane(kind)+` AND `+v.MaySeeLaneOf(byAuthor), args)
	}
	commentsOnVisiblePosts := `(
		SELECT comment.*, unseen_parents FROM (
			SELECT id AS thread, ARRAY(` + v.UnseenParents("seen.id") + `) AS unseen_parents
			FROM posts seen WHERE kind <> 'comment' AND ` + v.CanSeePost("seen") + ` OFFSET 0) threads
		JOIN posts comment ON subject_id = thread) p`
	requireImplies(t, store, commentsOnVisiblePosts, `NOT (`+v.CanSeePost("p")+`)`, `p.id = ANY (unseen_parents)`, args)
}

// postsWithLanes returns a table p of the posts of a kind, each with the lane that it would get in a flooded list.
func postsWithLanes(kind social.Kind) string {
	return `(SELECT *, ` + rule.CircleSQL + ` AS ` + rule.Lane + ` FROM posts WHERE kind = '` + string(kind) + `') p`
}

// requireImplies checks that some rows of a table p meet a condition, and that all of those pass its prefilter.
func requireImplies(t *testing.T, store *postgres.Store, table, condition, prefilter string, args db.Args) {
	t.Helper()
	type row struct {
		ID     social.ID
		Passes bool
	}
	rows, err := db.Query[row](t.Context(), store.DB().Reads(), `SELECT p.id, (`+prefilter+`) IS TRUE FROM `+table+` WHERE `+condition, args)
	require.NoError(t, err)
	require.NotEmpty(t, rows, "%v: %s", args, condition)
	for _, r := range rows {
		require.True(t, r.Passes, "%v: post %d fails %s", args, r.ID, prefilter)
	}
}
