package transfer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/internal/social"
)

func TestUsersMayBePrivate(t *testing.T) {
	t.Parallel()
	d, users := newDatabase(t), transfer.Options{Kind: transfer.Users}
	const private = `SELECT external_id FROM users WHERE is_private ORDER BY 1`
	d.load(transfer.Users, "id,is_private\na,t\nb,YES\nc,0\nd,\n")
	assert.Equal(t, []string{"a", "b"}, d.texts(private))
	assert.Equal(t, "Imported 0 users from 3 rows; updated 1 user; skipped 2 duplicates; 1 private account not made public.",
		d.loadAsPromised(users, `[{"id": "a", "private": null}, {"id": "b", "private": false}, {"id": "c", "private": true}]`))
	assert.Equal(t, []string{"a", "b", "c"}, d.texts(private))
	assert.EqualValues(t, 1, d.load(transfer.Users, "id,name,private\nb,Renamed,no\n").Updated)
	assert.Equal(t, []string{"a", "b", "c"}, d.texts(private), "a row that changes something else does not open the account either")
	assert.Contains(t, d.refuse(users, "id,private\na,friends\n"), "line 2, column private: private must be true or false")
}

func TestPrivateIfLeavesOnlyKnownValuesPublic(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	for i, c := range []struct{ condition, private, public, unclear string }{
		{"level=private", "private", "Public", "protected"},
		{"level=1", "1", "0", "2"},
		{"is_public=no", "no", "yes", ""},
		{"approved_at=", "", "2020-01-01", "pending"},
	} {
		users := transfer.Options{Kind: transfer.Users, PrivateIf: conditions(t, c.condition), SkipBad: true}
		column, _, _ := strings.Cut(c.condition, "=")
		file := fmt.Sprintf("id,created_at,%s\nshut%[2]d,2020-01-01,%s\nopen%[2]d,,%[4]s\n", column, i, c.private, c.public)
		assert.Contains(t, d.refuse(users, file+"third,,"+c.unclear+"\n"), "which may not mean public", c.condition)
		d.loadAsPromised(users, file)
	}
	assert.Equal(t, []string{"shut0", "shut1", "shut2", "shut3"}, d.texts(`SELECT external_id FROM users WHERE is_private ORDER BY 1`))
}

func TestAPrivateUserWithABadRowIsNotCreatedPublic(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.loadAsPromised(transfer.Options{Kind: transfer.Users, SkipBad: true},
		"id,handle,avatar,private,date\na,ibis,,no,\nb,ibis,,yes,\nc,,a.png,yes,\nd,,,yes,never\ne,,a.png,no,\n")
	d.load(transfer.Blogs, "author,content\nb,x\nc,x\nd,x\ne,x\n")
	assert.Equal(t, []string{"a", "e"}, d.texts(`SELECT external_id FROM users ORDER BY 1`))
}

func TestAFollowOrABlockTakesAWaitingRequestAway(t *testing.T) {
	t.Parallel()
	d, follows := newDatabase(t), transfer.Options{Kind: transfer.Follows}
	d.load(transfer.Users, "id,private\nstar,1\na,0\nb,0\nc,0\nd,0\n")
	d.exec(`INSERT INTO follow_requests SELECT a.id, b.id FROM users a, users b WHERE a.external_id IN ('a', 'b', 'c') AND b.is_private;
		UPDATE users SET sent_request_count = 1 WHERE external_id IN ('a', 'b', 'c'); UPDATE users SET received_request_count = 3 WHERE is_private`)
	assert.Equal(t, "Imported 2 follows from 2 rows.", d.loadAsPromised(follows, "a star\nd star\n"))
	assert.Equal(t, "Imported 1 block from 1 row.", d.loadAsPromised(transfer.Options{Kind: transfer.Blocks}, "blocker,blocked\nstar,b\n"))
	const waiting = `SELECT external_id FROM follow_requests JOIN users ON id = follower_id`
	assert.Equal(t, []string{"c"}, d.texts(waiting))

	d.exec(fmt.Sprintf(`UPDATE users SET followed_topic_count = %d WHERE external_id = 'c'`, social.MaxFollows-1))
	assert.Contains(t, d.refuse(follows, "c a\n"), "would follow more than 20000", "a request counts")
	assert.EqualValues(t, 1, d.load(transfer.Follows, "c star\n").Added, "but not twice")
	assert.Empty(t, d.texts(waiting))
}
