package transfer_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/internal/social"
)

func conditions(t *testing.T, text string) []transfer.Condition {
	t.Helper()
	var c transfer.Condition
	require.NoError(t, c.UnmarshalText([]byte(text)))
	return []transfer.Condition{c}
}

func TestAGroupsPrivacyIsStatedAndNeverChanges(t *testing.T) {
	t.Parallel()
	d, groups := newDatabase(t), transfer.Options{Kind: transfer.Groups}
	assert.Contains(t, d.refuse(groups, "id,name\nclub,Club\n"), "never taken to be public")
	assert.Contains(t, d.refuse(groups, `{"id": "club", "name": "Club"}`), "private")
	assert.Contains(t, d.refuse(groups, "id,private\nclub,\n"), "line 2, column private: private must be true or false")
	assert.Contains(t, d.refuse(groups, "id,private\nclub,no\nclub,yes\n"), `line 2, column private: the file calls the group "club" both`)
	assert.Equal(t, "Imported 2 groups from 2 rows.", d.loadAsPromised(groups, "id,name,private,only_admins_post\nclub,Club,yes,yes\npark,,no,\n"))
	assert.Contains(t, d.refuse(groups, "id,private\nclub,no\n"), `the group "club" is private, and that never changes`)
	assert.Equal(t, "Imported 0 groups from 2 rows; updated 1 group; skipped 1 duplicate.", d.loadAsPromised(groups, "id,name,private\nclub,,yes\npark,Park,no\n"))

	const levels = "id,visibility\na,public\nb,private\nc,\n"
	groups.PrivateIf = conditions(t, "visibility=private")
	assert.Contains(t, d.refuse(groups, levels), "column visibility also has no value, which may not mean public")
	groups.PrivateIf = conditions(t, "visibility!=public")
	d.loadAsPromised(groups, levels)
	assert.Equal(t, []string{"(club,Club,t,t)", "(park,Park,f,f)", `(a,"",f,f)`, `(b,"",t,f)`, `(c,"",t,f)`},
		d.texts(`SELECT (external_id, name, is_private, only_admins_post) FROM groups ORDER BY id`))
}

func TestMembersHeedBansAndRemovals(t *testing.T) {
	t.Parallel()
	d, members := newDatabase(t), transfer.Options{Kind: transfer.Members}
	d.load(transfer.Users, "id\nbanned\nremoved\nasker\n")
	d.load(transfer.Groups, "id,private\nclub,yes\n")
	d.exec(`INSERT INTO group_bans SELECT u.id, g.id FROM users u, groups g WHERE u.external_id = 'banned';
		INSERT INTO removed_members SELECT u.id, g.id FROM users u, groups g WHERE u.external_id = 'removed';
		INSERT INTO follow_requests (follower_id, target_id, target_kind) SELECT u.id, g.id, 'group' FROM users u, groups g WHERE u.external_id = 'asker';
		UPDATE users SET sent_request_count = 1 WHERE external_id = 'asker'; UPDATE groups SET received_request_count = 1;
		INSERT INTO deleted_keys VALUES ('group', sha256('gone'))`)
	notes := d.refuse(members, "user_id,group_id,role\na,nowhere,\na,club,moderator\na,club,1\n")
	for _, want := range []string{`line 2, column group_id (group): no group was imported with the id "nowhere"`, "line 3, column role", "line 4, column role"} {
		assert.Contains(t, notes, want)
	}
	assert.Contains(t, d.refuse(members, "user,group,membership_status\na,club,asked\n"), "may change what a row means")
	assert.Equal(t, "Imported 2 members from 5 rows; created 1 user; appointed 1 admin; "+
		"skipped 1 banned member, 1 member that had been ended since, 1 row naming something deleted.",
		d.loadAsPromised(members, "user,group,role\nnew,club,Owner\nasker,club,member\nbanned,club,admin\nremoved,club,admin\nnew,gone,\n"))
	assert.Empty(t, d.texts(`SELECT follower_id FROM follow_requests`))
	assert.Zero(t, d.load(transfer.Follows, "follower,followee,followee_kind\nbanned,club,group\nremoved,club,group\n").Added)

	const admins = "user,group,is_admin\nasker,club,t\nnew,club,f\n"
	d.exec(fmt.Sprintf(`UPDATE users SET admin_group_count = %d WHERE external_id = 'asker'`, social.MaxAdminGroups))
	assert.Contains(t, d.refuse(members, admins), "would be an admin of more than 100 groups")
	d.exec(`UPDATE users SET admin_group_count = 0 WHERE external_id = 'asker'`)
	assert.Equal(t, "Imported 0 members from 2 rows; appointed 1 admin; skipped 2 duplicates.", d.loadAsPromised(members, admins))
	assert.Equal(t, []string{"asker", "new"}, d.texts(`SELECT external_id FROM group_admins JOIN users ON id = user_id ORDER BY 1`))
}

func TestAnImportOnlyNarrowsAPost(t *testing.T) {
	t.Parallel()
	d, blogs := newDatabase(t), transfer.Options{Kind: transfer.Blogs}
	d.load(transfer.Groups, "id,private\nclub,yes\npark,no\n")
	const header = "id,author,content,audience,who_can_comment,group,expires_at,hidden\n"
	assert.Equal(t, "Imported 5 blogs from 7 rows; created 1 user; skipped 1 duplicate, 1 expired blog.", d.loadAsPromised(blogs, header+
		"1,a,x,,,,0,\n1,a,x,AUTHOR,,,0,\n2,a,x,followers,nobody,club,2999-01-01,\n3,a,x,public,,,,\nold,a,x,,,,2020-01-01,\n,a,x,,,club,,\n,a,x,,,park,,yes\n"))
	assert.EqualValues(t, 1, d.load(transfer.Likes, "user,post\na,old\n").Deleted, "an expired post counts as deleted")

	notes := d.refuse(blogs, header+"4,a,x,private,,,,\n4,a,x,None,,,,\n4,a,x,,friends,,,\n4,a,x,,,nowhere,,\n2,a,x,,,park,,\n3,a,x,,,club,,\n4,a,x,,,,soon,\n")
	for _, want := range []string{
		"line 2, column audience: audience must be everyone, followers or author", "line 3, column audience", "line 4, column who_can_comment",
		"line 5, column group: no group", `line 6, column id: the id "2" belongs to another blog, with another group`, "line 7, column id", "line 8, column expires_at",
	} {
		assert.Contains(t, notes, want)
	}
	assert.Equal(t, "Imported 0 blogs from 3 rows; updated 1 blog; skipped 2 duplicates.",
		d.loadAsPromised(blogs, header+"1,a,x,followers,,,,\n2,a,x,everyone,everyone,,,\n3,a,x,followers,,,,yes\n"))
	assert.Equal(t, []string{"(author,,,f,f,f)", "(followers,nobody,club,t,t,f)", "(followers,,,f,f,t)", "(,,club,t,f,f)", "(,,park,f,f,t)"}, d.texts(`
		SELECT (audience, who_can_comment, external_id, in_private_group, expires_ms IS NOT NULL, is_hidden)
		FROM posts p LEFT JOIN groups g ON g.id = group_id ORDER BY p.id`))
	assert.Contains(t, d.refuse(transfer.Options{Kind: transfer.Comments}, "author,subject,content,audience\na,3,x,followers\n"), "may change what a row means")
}

func TestMembersDoesNotReappointADismissedAdmin(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.load(transfer.Groups, "id,private\nclub,no\n")
	const members = "user,group,role,created_at\ndated,club,admin,2020-01-01\nundated,club,admin,\nstays,club,admin,\n"
	d.load(transfer.Members, members)
	d.exec(`
		WITH dismissed AS (UPDATE users SET admin_group_count = 0 WHERE external_id <> 'stays' RETURNING id),
		ended AS (DELETE FROM group_admins WHERE user_id IN (TABLE dismissed) RETURNING user_id, group_id)
		INSERT INTO ended_pairs (user_id, object_id, pair_table, as_of_ms) SELECT user_id, group_id, 'group_admins', now_ms() FROM ended`)
	assert.NotContains(t, d.loadAsPromised(transfer.Options{Kind: transfer.Members}, members), "appointed")
	assert.Equal(t, []string{"stays"}, d.texts(`SELECT external_id FROM group_admins JOIN users ON id = user_id`))
}
