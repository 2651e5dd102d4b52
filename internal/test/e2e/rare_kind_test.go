package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestARareKindIsFoundWithoutReadingTheOthers(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	topic := s.Topic("shop")
	reader.Act("follow", topic)
	s.SetClock(t, 1)
	question := author.Must(`mutation($topic: ID!) { askQuestion(input: {title: "text", topicIds: [$topic]}) { question { id } } }`,
		vars{"topic": topic}).Get("askQuestion.question.id").String()
	// Others' questions make the kind common, though not among this author's posts.
	s.Exec(t, `
		INSERT INTO posts (kind, author_id, created_ms, content, topic_ids)
		SELECT 'blog'::kind, $1::bigint, 1000 + n, repeat('x', 200), ARRAY[$2::bigint] FROM generate_series(1, 15000) n
		UNION ALL SELECT 'question', $3, 1000 + n, repeat('x', 200), NULL FROM generate_series(1, 15000) n`,
		apptest.Number(author.ID), apptest.Number(topic), apptest.Number(s.User("other").ID))
	s.Vacuum(t, "posts", "topic_posts")
	s.StopRedis(t)
	warmUp(func() { reader.Feed(nil) })

	for path, query := range map[string]string{
		"feed":        `{ feed(kinds: [QUESTION, COMMENT]) { nodes { id } } }`,
		"user.posts":  `{ user(id: "` + author.ID + `") { posts(kinds: [QUESTION]) { nodes { id } } } }`,
		"topic.posts": `{ topic(id: "` + topic + `") { posts(kinds: [QUESTION]) { nodes { id } } } }`,
	} {
		for range 8 { // PostgreSQL may change to a general plan after five.
			assert.Less(t, s.Buffers(t, func() {
				require.Equal(t, []string{question}, apptest.Strings(reader.Must(query).Get(path+".nodes.#.id")))
			}), 150, "%s: the author's history has over 500 pages", path)
		}
	}
}

func TestAFeedReadsOnlyTheNewestOfALongThread(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := s.User("reader"), s.User("author")
	question := author.Question("text")
	reader.Act("follow", question)
	// The thread is older than many threads of one comment each, which are all that the planner expects.
	s.Exec(t, fmt.Sprintf(`
		SET LOCAL session_replication_role = replica; -- The triggers would take seconds.
		INSERT INTO posts (kind, author_id, subject_id, subject_kind, subject_author_id, created_ms, content)
		SELECT 'comment', %[1]d, CASE WHEN n <= 1500 THEN %[2]d ELSE 1000000 + n END, 'question', %[1]d, n, repeat('x', CASE WHEN n <= 1500 THEN 1000 ELSE 1 END)
		FROM generate_series(1, 65000) n`, apptest.Number(author.ID), apptest.Number(question)))
	s.Vacuum(t, "posts")
	s.StopRedis(t)
	read := func() { require.Len(t, reader.Feed(vars{"first": 2}).IDs, 2) }
	warmUp(read)
	assert.Less(t, s.Buffers(t, read), 150, "the thread has over 200 pages")
}

// warmUp reads a feed twice, so that no later read has to load the catalog. A reader's first read opens a second connection.
func warmUp(read func()) {
	read()
	read()
}
