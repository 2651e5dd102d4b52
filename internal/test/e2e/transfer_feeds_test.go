package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestASmallImportLeavesOtherFeedsWarm(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--window=5")
	u := community(s, "reader bystander writer friend asker stranger", "reader>writer bystander>friend writer>reader")
	reader, bystander := u["reader"], u["bystander"]
	u["friend"].Blog("text")
	u["writer"].Blog("text")
	s.AwaitJobs(t)
	const lists = `{ viewer { followers { nodes { id } } followees { nodes { id } } topics: followees(kind: TOPIC) { nodes { id } }
		questions: followees(kind: QUESTION) { nodes { id } } } }`
	listsInSQL := func(user *apptest.Client) []string {
		return s.Column(t, `SELECT 'user_' || follower_id FROM follows WHERE target_id = $1
			UNION ALL SELECT target_kind || '_' || target_id FROM follows WHERE follower_id = $1`, apptest.Number(user.ID))
	}
	requireExact := func(step string) {
		t.Helper()
		want := s.Oracle(t, reader.ID)
		require.Equal(t, want, reader.Scroll("cursor", 2), step)
		require.ElementsMatch(t, want, ranked(t, reader, nil), step)
		for _, user := range []*apptest.Client{reader, u["writer"], u["stranger"]} {
			require.ElementsMatch(t, listsInSQL(user), apptest.Strings(user.Must(lists).Get("viewer.@values.#.nodes.#.id|@flatten")), step)
		}
	}
	generation := s.Column(t, `SELECT generation FROM generation`)
	s.Warm(bystander, vars{})
	for _, step := range []struct {
		kind, file string
		entries    int
	}{
		{"blogs", "id,author,content,date\n1,writer,Old,2020-01-01\n2,writer,New,\n3,stranger,Unseen,2020-01-02\n", 3},
		{"questions", "id,author,title,content,date\nq,asker,Why?,,2020-01-03\n", 3},
		{"follows", "follower,target,target_kind\nreader,q,question\nreader,tea,topic\nstranger,reader,user\n", 3},
		{"comments", "author,subject,content,date\nstranger,q,Because,2020-01-04\n", 4},
		{"blogs", "author,content,topics,date\nasker,Green,tea,2020-01-05\n", 5},
		{"likes", "user,post\nreader,1\n", 5},
		{"follows", "reader stranger\n", 6},
		{"mutes", "reader stranger\n", 4},
		{"blocks", "writer reader\n", 1},
	} {
		s.Warm(reader, vars{"first": 1})
		s.AwaitWindow(t, "followers", reader.ID, func() { reader.Must(lists) })
		s.AwaitWindow(t, "followed-users", reader.ID, func() { reader.Must(lists) })
		requireExact("before " + step.file)
		runTransfer(t, s.Storage, "import", step.kind, importFile(t, step.file))

		fallbacks := s.Metric("feedline_sql_fallbacks_total", "inbox")
		bystander.Feed(vars{})
		assert.Equal(t, fallbacks, s.Metric("feedline_sql_fallbacks_total", "inbox"), "the bystander's feed went to SQL after %s", step.file)
		requireExact(step.file)
		assert.Len(t, s.Oracle(t, reader.ID), step.entries, step.file)
	}
	runTransfer(t, s.Storage, "import", "reposts", importFile(t, "user,post\nfriend,3\n"))
	assert.Len(t, bystander.Must(`{ feed(includeReposts: true) { edges { cursor } } }`).Get("feed.edges").Array(), 2)

	member := s.User("member")
	const seen = `{ feed { nodes { externalId } } viewer { followees(kind: GROUP) { nodes { ... on Group { externalId } } } } }`
	for _, step := range []struct{ kind, file, feedAndGroups string }{
		{"groups", "id,private\nclub,yes\n", ""},
		{"blogs", "id,author,content,group,audience\nold,host,x,club,\nfew,host,x,club,followers\ndraft,host,x,club,author\n", ""},
		{"members", "user,group\nmember,club\nhost,club\n", "old club"},
		{"blogs", "id,author,content,group\nnew,host,x,club\n", "new old club"},
		{"members", "user,group,role\nmember,club,admin\n", "new few old club"},
		{"blogs", "id,author,content,audience,hidden\nold,host,x,author,\ndraft,host,x,everyone,\nnew,host,x,,yes\n", "few club"},
	} {
		s.Warm(member, vars{})
		member.Must(seen)
		runTransfer(t, s.Storage, "import", step.kind, importFile(t, step.file))
		got := member.Must(seen).Get("[feed.nodes.#.externalId,viewer.followees.nodes.#.externalId]|@flatten")
		assert.Equal(t, step.feedAndGroups, strings.Join(apptest.Strings(got), " "), step.file)
	}
	s.Warm(member, vars{})
	s.User("host").Edit(s.Column(t, `SELECT 'blog_' || id FROM posts WHERE import_key = 'id:draft'`)[0], vars{"audience": "EVERYONE"})
	assert.Len(t, member.Scroll("cursor", 1), 2, "an imported draft reaches feeds when its author publishes it")
	s.AwaitJobs(t)

	assert.Equal(t, generation, s.Column(t, `SELECT generation FROM generation`))
	assert.Zero(t, s.Count(t, `pulled WHERE tick > (SELECT last_value FROM ticks)`))
	runTransfer(t, s.Storage, "check")
}

func TestAnInboxMadeDuringAnImportGetsItsPosts(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	u := community(s, "reader writer", "reader>writer")
	s.AwaitJobs(t)
	// The trigger holds the import between its last statement and its commit.
	s.Exec(t, `
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON posts INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold()`)
	holder, err := s.DB.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = holder.Rollback(t.Context()) }()
	_, err = holder.Exec(t.Context(), `SELECT pg_advisory_xact_lock(7)`)
	require.NoError(t, err)

	file := importFile(t, "author,content\nwriter,Late\n")
	var importing sync.WaitGroup
	importing.Go(func() {
		status, output := s.Run("import", "blogs", file)
		assert.Zero(t, status, output)
	})
	apptest.Eventually(t, "the import waits", func() bool {
		return s.Count(t, `pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))`, int(holder.Conn().PgConn().PID())) > 0
	})
	s.Warm(u["reader"], vars{})
	require.NoError(t, holder.Rollback(t.Context()))
	importing.Wait()
	assert.Len(t, u["reader"].Scroll("cursor", 5), 1)
}

func TestALargeImportDiscardsEveryWindow(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	u := community(s, "reader writer", "reader>writer")
	s.Warm(u["reader"], vars{})
	var file strings.Builder
	for i := range 5_001 {
		fmt.Fprintf(&file, "writer,Post %d\n", i)
	}
	runTransfer(t, s.Storage, "import", "blogs", importFile(t, "author,content\n"+file.String()))
	assert.Zero(t, s.Count(t, `pulled`))
	assert.Equal(t, s.Oracle(t, u["reader"].ID)[:3], u["reader"].Feed(vars{"first": 3}).IDs)
}
