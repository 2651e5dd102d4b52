package dataset

import (
	"fmt"
	"io"
	"strings"
)

// table is the rows of one table in COPY's text format. No generated text needs escaping.
type table struct {
	name, columns string
	write         func(io.Writer)
}

func (d *Data) tables() []table {
	return []table{
		{"users", `id, external_id, handle, handle_key, name, avatar_url, created_ms,
			follower_count, followed_user_count, followed_question_count, followed_topic_count, comment_count, is_private`, d.writeUsers},
		{"posts", `id, kind, author_id, subject_id, subject_kind, subject_author_id, created_ms,
			like_count, comment_count, follower_count, repost_count, topic_ids, title, content`, d.writePosts},
		{"follows", `follower_id, target_id, created_ms, target_kind`, d.writeFollows},
		{"likes", `user_id, post_id, created_ms`, d.writeLikes},
		{"topics", `id, external_id, name, created_ms, follower_count`, d.writeTopics},
		{"reposts", `id, user_id, post_id, created_ms`, d.writeReposts},
		{"mutes", `user_id, target_id, created_ms`, d.writePairs(func(u user) []int32 { return u.mutes })},
		{"blocks", `user_id, target_id, created_ms`, d.writePairs(func(u user) []int32 { return u.blocks })},
	}
}

const firstMillis = lastPostMillis - historyMillis

// writeUsers makes each user's id their external id too, which is what a token names.
func (d *Data) writeUsers(w io.Writer) {
	for i, u := range d.users {
		fmt.Fprintf(w, "%[1]d\t%[1]d\tuser%[1]d\tuser%[1]d\tGenerated User %[1]d\thttps://example.com/avatars/%[1]d.png\t%d\t%d\t%d\t%d\t%d\t%d\t%t\n",
			i+1, firstMillis, u.followers, len(u.follows), len(u.questions), len(u.topics), u.comments, isPrivate(int32(i+1)))
	}
}

func (d *Data) writePosts(w io.Writer) {
	prose := newProse(seeded(3))
	for i, p := range d.posts {
		subject, title, content := "\\N\t\\N\t\\N", prose.cut(35, 0.3), prose.cut(160, 0.8)
		if p.subject != 0 {
			on := d.post(p.subject)
			subject, title, content = fmt.Sprintf("%d\t%s\t%d", p.subject, on.kind, on.author), "", prose.cut(70, 0.8)
		}
		topics := `\N`
		if p.topics != nil {
			topics = "{" + strings.ReplaceAll(strings.Trim(fmt.Sprint(p.topics), "[]"), " ", ",") + "}"
		}
		fmt.Fprintf(w, "%d\t%s\t%d\t%s\t%d\t%d\t%d\t%d\t%d\t%s\t%s\t%s\n",
			d.postID(i), p.kind, p.author, subject, p.millis, p.likes, p.comments, p.followers, p.reposts, topics, title, content+searchedWords(i))
	}
}

// searchedWords gives a fifth of the posts "north", another fifth "south", and one in 10,000 "aurora".
func searchedWords(post int) string {
	if post%10_000 == 2 {
		return " aurora"
	}
	return [5]string{" north", " south"}[post%5]
}

func (d *Data) writeFollows(w io.Writer) {
	rng := seeded(4)
	for i, u := range d.users {
		for _, id := range u.follows {
			fmt.Fprintf(w, "%d\t%d\t%d\tuser\n", i+1, id, firstMillis+rng.Int64N(historyMillis))
		}
		for _, id := range u.questions {
			fmt.Fprintf(w, "%d\t%d\t%d\tquestion\n", i+1, id, d.post(id).millis)
		}
		for _, id := range u.topics {
			fmt.Fprintf(w, "%d\t%d\t%d\ttopic\n", i+1, id, firstMillis+rng.Int64N(historyMillis))
		}
	}
}

func (d *Data) writeLikes(w io.Writer) {
	for i, u := range d.users {
		for _, id := range u.likes {
			fmt.Fprintf(w, "%d\t%d\t%d\n", i+1, id, d.post(id).millis)
		}
	}
}

func (d *Data) writeTopics(w io.Writer) {
	for i, followers := range d.topicFollowers {
		fmt.Fprintf(w, "%d\tgenerated-%[2]d\tGenerated Topic %[2]d\t%d\t%d\n", d.topicID(i), i+1, firstMillis, followers)
	}
}

func (d *Data) writeReposts(w io.Writer) {
	for i, r := range d.reposts {
		fmt.Fprintf(w, "%d\t%d\t%d\t%d\n", d.repostID(i), r.user, r.post, r.millis)
	}
}

func (d *Data) writePairs(targets func(user) []int32) func(io.Writer) {
	return func(w io.Writer) {
		for i, u := range d.users {
			for _, id := range targets(u) {
				fmt.Fprintf(w, "%d\t%d\t%d\n", i+1, id, firstMillis)
			}
		}
	}
}
