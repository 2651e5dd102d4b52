package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// rankingSceneSQL makes 260 users and 1,300 posts of the last week. The viewer %[1]d follows 220 of the users and the topic
// %[2]d. There is more of everything than a ranking reads. Each post's age is between 10 and 32 minutes past a whole hour.
const rankingSceneSQL = `
	SELECT setseed(0.25);
	INSERT INTO users (id, handle, handle_key, is_private, is_suspended, metadata)
	SELECT n, n, n, n %% 7 = 0, n %% 50 = 3, CASE WHEN n %% 4 = 0 THEN '{"boost": 3}'::json END FROM generate_series(1001, 1260) n;
	INSERT INTO follows (follower_id, target_id, created_ms, target_kind)
	SELECT %[1]d, n, n / 3, 'user'::kind FROM generate_series(1001, 1220) n UNION ALL SELECT %[1]d, %[2]d, 0, 'topic';
	INSERT INTO mutes (user_id, target_id) VALUES (%[1]d, 1100), (%[1]d, 1250);
	INSERT INTO blocks (user_id, target_id) VALUES (1251, %[1]d);
	INSERT INTO posts (id, kind, author_id, content, created_ms, is_hidden, audience, topic_ids, metadata, labels, image_urls)
	SELECT n, (ARRAY['blog', 'question'])[1 + n %% 2]::kind, CASE WHEN n %% 97 = 0 THEN %[1]d ELSE 1260 - floor(260 * random() ^ 2) END, 'text',
		%[3]d - floor(168 * random()) * 3600000 - 600000 - (n - 2000) * 1009, n %% 31 = 0, CASE WHEN n %% 13 = 0 THEN 'followers' END,
		CASE WHEN n %% 9 = 0 THEN ARRAY[%[2]d] END, CASE WHEN n %% 5 > 0 THEN json_build_object('price', n %% 40) END,
		CASE WHEN n %% 3 > 0 THEN ARRAY['run'] END, CASE WHEN n %% 6 = 0 THEN '{https://example.com/a.png}' ELSE '{}' END::text[]
	FROM generate_series(2001, 3300) n;
	INSERT INTO posts (id, kind, author_id, subject_id, content, created_ms)
	SELECT n, 'comment', CASE WHEN n %% 4 > 0 THEN %[1]d ELSE 1001 + n %% 260 END, 2001 + floor(1300 * random()), 'text',
		%[3]d - floor(168 * random()) * 3600000 - 600000 - n FROM generate_series(4001, 4320) n;
	INSERT INTO likes (user_id, post_id, created_ms)
	SELECT CASE WHEN n <= 260 THEN %[1]d ELSE 1001 + floor(260 * random() ^ 0.3) END, 2001 + floor(1300 * random()), %[3]d - floor(120 * random()) * 3600000 - 600000 - n
	FROM generate_series(1, 7000) n ON CONFLICT DO NOTHING;
	INSERT INTO reposts (user_id, post_id, created_ms) SELECT user_id, post_id + post_id %% 2, created_ms + 7 FROM likes WHERE post_id %% 17 < 2 AND post_id < 3300 ON CONFLICT DO NOTHING;
	INSERT INTO dismissed_posts (user_id, post_id) SELECT %[1]d, n FROM generate_series(2001, 3300, 23) n;
	UPDATE posts p SET like_count = (SELECT count(*) FROM likes WHERE post_id = p.id), repost_count = (SELECT count(*) FROM reposts WHERE post_id = p.id),
		comment_count = (SELECT count(*) FROM posts WHERE subject_id = p.id);
	UPDATE users SET follower_count = id %% 11 WHERE id > 1000; UPDATE users SET followed_user_count = 220, followed_topic_count = 1 WHERE id = %[1]d;
	UPDATE generation SET generation = DEFAULT; ANALYZE`

// rankingOracleSQL fills the table scopes with the candidates of each scope for the viewer %[1]d, and their variables,
// as docs/ranking.md defines them. %[2]s is the viewer's feed, %[3]d the time, and %[4]s what a post must meet.
const rankingOracleSQL = `
	CREATE TABLE scopes AS
	WITH followed AS (SELECT target_id FROM follows WHERE follower_id = %[1]d),
	silenced AS (SELECT target_id FROM mutes WHERE user_id = %[1]d UNION SELECT user_id FROM blocks WHERE target_id = %[1]d),
	visible AS (
		SELECT p.* FROM posts p JOIN users u ON u.id = author_id WHERE kind <> 'comment' AND (author_id = %[1]d OR (
			NOT is_hidden AND NOT is_suspended AND author_id NOT IN (SELECT user_id FROM blocks WHERE target_id = %[1]d)
			AND (author_id IN (TABLE followed) OR (NOT is_private AND audience IS NULL))))),
	offered AS (SELECT * FROM visible WHERE author_id NOT IN (TABLE silenced) AND %[4]s),
	endorsed AS (
		SELECT last.* FROM (
			SELECT target_id FROM follows WHERE follower_id = %[1]d AND target_kind = 'user' ORDER BY created_ms DESC, target_id DESC LIMIT 200
		) f JOIN users u ON u.id = target_id AND NOT is_suspended AND id NOT IN (TABLE silenced), LATERAL (
			SELECT post_id, max(created_ms) AS at FROM (
				SELECT post_id, created_ms FROM likes WHERE user_id = u.id UNION ALL SELECT post_id, created_ms FROM reposts WHERE user_id = u.id
			) acts GROUP BY 1 ORDER BY 2 DESC, 1 DESC LIMIT 50) last),
	engaged AS (
		SELECT author_id FROM visible JOIN (
			(SELECT post_id FROM likes WHERE user_id = %[1]d ORDER BY created_ms DESC, post_id DESC LIMIT 200)
			UNION ALL (SELECT subject_id FROM posts WHERE author_id = %[1]d AND kind = 'comment' ORDER BY created_ms DESC, id DESC LIMIT 200)
		) acts ON post_id = id),
	variables AS MATERIALIZED (
		SELECT p.id, kind, author_id, p.created_ms, like_count AS likes, repost_count AS reposts, (%[3]d - p.created_ms) / 3600000::float8 AS age,
			(SELECT count(*) FROM posts c JOIN users cu ON cu.id = c.author_id WHERE c.subject_id = p.id AND c.author_id <> p.author_id AND NOT cu.is_suspended) AS comments,
			p.metadata, u.metadata AS author_metadata, u.follower_count AS author_followers, image_urls <> '{}' AS has_images, topic_ids, labels,
			author_id IN (TABLE followed) OR topic_ids IS NOT NULL AS following, coalesce(a.n, 0) AS affinity, coalesce(e.n, 0) AS endorsements
		FROM posts p JOIN users u ON u.id = author_id
			LEFT JOIN (SELECT author_id, count(*) AS n FROM engaged GROUP BY 1) a USING (author_id)
			LEFT JOIN (SELECT post_id, count(*) AS n FROM endorsed GROUP BY 1) e ON post_id = p.id),
	following AS (SELECT id FROM posts WHERE kind || '_' || id IN (%[2]s) AND %[4]s ORDER BY created_ms DESC, id DESC LIMIT 500),
	everyone AS (
		SELECT id FROM offered JOIN variables USING (id) ORDER BY ln(1 + likes + 2 * comments + 3 * reposts) / ln(2) - age / 6 DESC, id DESC LIMIT 500),
	lately AS (SELECT post_id FROM endorsed JOIN offered ON id = post_id WHERE at > %[3]d - 72 * 3600000 GROUP BY 1 ORDER BY count(*) DESC, 1 DESC LIMIT 200),
	for_you AS (
		SELECT id FROM offered WHERE id IN (TABLE following UNION TABLE everyone UNION TABLE lately)
			AND author_id <> %[1]d AND id NOT IN (SELECT post_id FROM likes WHERE user_id = %[1]d))
	SELECT * FROM (
		SELECT 'FOLLOWING' AS scope, id FROM following UNION ALL SELECT 'EVERYONE', id FROM everyone UNION ALL SELECT 'FOR_YOU', id FROM for_you
	) candidates JOIN variables USING (id) WHERE id NOT IN (SELECT post_id FROM dismissed_posts WHERE user_id = %[1]d)`

// spreadOracle takes lines with a post and its author, best first, and returns the first 500 posts with no author
// more than twice in ten. Where that cannot be, the authors with the fewest in the last nine have the place.
func spreadOracle(rest []string) (posts []string) {
	var authors []string
	for len(rest) > 0 && len(posts) < 500 {
		inRun := map[string]int{}
		for _, author := range authors[max(len(authors)-9, 0):] {
			inRun[author]++
		}
		next := -1
		for allowed := 2; next < 0; allowed++ {
			next = slices.IndexFunc(rest, func(line string) bool { return inRun[strings.Fields(line)[1]] < allowed })
		}
		post, author, _ := strings.Cut(rest[next], " ")
		posts, authors, rest = append(posts, post), append(authors, author), slices.Delete(rest, next, next+1)
	}
	return posts
}

func TestRankingsEqualPlainSQL(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	me, cafe, now := s.User("me"), s.Topic("cafe"), time.Now().UnixMilli()
	viewer := apptest.Number(me.ID)
	s.Exec(t, `SELECT setval('ids', 10000); `+fmt.Sprintf(rankingSceneSQL, viewer, apptest.Number(cafe), now))
	formulas := [][2]string{
		{`(likes + 2 * comments) / (floor(ageHours) + 2) ** 2`, `(likes + 2 * comments) / (floor(age) + 2) ^ 2`},
		{`reposts - ageHours + 10 * affinity + 7 * endorsements`, `reposts - age + 10 * affinity + 7 * endorsements`},
		{`-abs(metadata.price - params.price)`, `-abs((metadata->>'price')::int - 17)`},
		{
			`(following ? 4 : 0) + (kind == "BLOG" ? 1 : 0) + ("run" in labels ? 8 : 0) + count(topics, .externalId == "cafe")
				+ (hasImages ? authorFollowers : authorMetadata.boost ?? 0)`,
			`4 * following::int + (kind = 'blog')::int + 8 * (labels IS NOT NULL)::int + (topic_ids IS NOT NULL)::int
				+ CASE WHEN has_images THEN author_followers ELSE coalesce((author_metadata->>'boost')::int, 0) END`,
		},
	}
	for _, f := range formulas {
		setRanking(s, f[0][:20], f[0])
	}
	oracle := func(scope, score string) []string {
		order := ` FROM scopes WHERE scope = $1 ORDER BY ` + score + ` DESC NULLS LAST, created_ms DESC, id DESC`
		if scope == "FOR_YOU" {
			return spreadOracle(s.Column(t, `SELECT kind || '_' || id || ' ' || author_id`+order, scope))
		}
		return s.Column(t, `SELECT kind || '_' || id`+order, scope)
	}
	feed := strings.ReplaceAll(apptest.OracleSQL, "$1", fmt.Sprint(viewer))
	requireExact := func(formulas [][2]string, selection vars, condition string) {
		t.Helper()
		require.NoError(t, s.App.Store.SyncChanges(t.Context()))
		s.Exec(t, `SET jit = off; DROP TABLE IF EXISTS scopes; `+fmt.Sprintf(rankingOracleSQL, viewer, feed, now, condition))
		for _, scope := range []string{"FOLLOWING", "EVERYONE", "FOR_YOU"} {
			arguments := vars{"user": vars{"id": me.ID}, "scope": scope, "params": vars{"price": 17}}
			maps.Copy(arguments, selection)
			if scope == "FOR_YOU" {
				const builtIn = `ln((1 + likes + 2 * comments + 3 * reposts) * (1 + affinity) * (1 + 4 * endorsements)) / ln(2) - age / 6`
				require.Equal(t, oracle(scope, builtIn), ranked(t, me, arguments), condition)
			}
			for _, f := range formulas {
				want := oracle(scope, f[1])
				require.Greater(t, len(want), 20)
				arguments["ranking"], arguments["formula"] = f[0][:20], f[0]
				require.Equal(t, want, ranked(t, me, arguments), "%s where %s: %s", scope, condition, f[0])
				explained := s.Service().Must(explainQuery, arguments).Get("explainRanking.#.post.id")
				require.Equal(t, want[:20], apptest.Strings(explained), "%s where %s: %s", scope, condition, f[0])
			}
		}
	}
	requireExact(formulas, nil, "true")
	personal, yesterday := formulas[1:2], now-24*hour
	requireExact(personal, vars{"filter": vars{"labels": []string{"run"}}}, `labels IS NOT NULL`)
	requireExact(personal, vars{"filter": vars{"hasImages": true, "until": apptest.DateTime(yesterday)}}, fmt.Sprint(`image_urls <> '{}' AND created_ms < `, yesterday))
	requireExact(personal, vars{"filter": vars{"from": []vars{{"topic": "cafe"}, {"id": "user_1260"}}}}, `(topic_ids IS NOT NULL OR author_id = 1260)`)
	requireExact(personal, vars{"topic": cafe, "filter": vars{"hasImages": false, "since": apptest.DateTime(now - 120*hour)}},
		fmt.Sprint(`topic_ids IS NOT NULL AND image_urls = '{}' AND created_ms >= `, now-120*hour))

	// What the process has kept must follow these changes. None of them moves a post into everyone's best.
	s.Exec(t, fmt.Sprintf(`
		UPDATE likes SET created_ms = created_ms - 48 * 3600000 WHERE user_id BETWEEN 1200 AND 1205;
		DELETE FROM likes WHERE user_id IN (1210, 1211) OR (user_id = %[1]d AND post_id %% 3 = 0);
		INSERT INTO reposts (user_id, post_id) SELECT 1215, id FROM posts WHERE like_count > 0 AND id %% 40 = 0 ON CONFLICT DO NOTHING;
		UPDATE posts SET is_hidden = true WHERE id %% 101 = 0 AND kind <> 'comment';
		UPDATE users SET is_private = true WHERE id = 1240;
		DELETE FROM dismissed_posts WHERE post_id %% 2 = 0`, viewer))
	me.Act("unfollow", "user_1219")
	me.Act("mute", "user_1218")
	requireExact(personal, nil, "true")

	// These leave the viewer's filter as it is, so the posts that were kept for them are used again.
	s.Exec(t, fmt.Sprintf(`
		DELETE FROM likes WHERE user_id IN (1212, 1213) OR (user_id = %[1]d AND post_id %% 5 = 0);
		UPDATE likes SET created_ms = created_ms - 48 * 3600000 WHERE user_id BETWEEN 1206 AND 1209;
		UPDATE posts SET is_hidden = NOT is_hidden WHERE (id %% 101 = 0 OR id %% 103 = 0) AND kind <> 'comment';
		UPDATE users SET is_suspended = true WHERE id = 1214`, viewer))
	requireExact(personal, nil, "true")
}
