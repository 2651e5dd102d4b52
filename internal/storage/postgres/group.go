package postgres

import (
	"cmp"
	"context"
	"fmt"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

func groupBytes(g *social.Group) int {
	return 140 + len(g.ExternalID) + len(g.Name) + len(g.Metadata) + textBytes(g.Description, g.ImageURL)
}

// Groups returns the groups with ids that have existed, in order, with nil for each that is deleted.
func (s *Store) Groups(ctx context.Context, ids []social.ID) ([]*social.Group, error) {
	return s.groups.Load(ctx, ids)
}

// FindGroups is Groups for ids from a client.
func (s *Store) FindGroups(ctx context.Context, ids []social.ID) ([]*social.Group, error) {
	return s.groups.Find(ctx, ids)
}

// LockGroups locks groups in the order of their ids, and returns those that exist. Every change of a
// group's members, admins or bans takes this lock.
func (t *Tx) LockGroups(ids ...social.ID) (map[social.ID]*social.Group, error) {
	return lockRows(t, "groups", (*groupRow).entry, forWrite, ids)
}

// HoldGroups holds off the deletion of groups, and returns those that exist.
func (t *Tx) HoldGroups(ids ...social.ID) (map[social.ID]*social.Group, error) {
	return lockRows(t, "groups", (*groupRow).entry, "KEY SHARE", ids)
}

// LockGroupAsAdmin locks a group for a write that only its admins and services may make.
func (t *Tx) LockGroupAsAdmin(caller social.Caller, ref social.Ref) (*social.Group, error) {
	if err := cmp.Or(caller.RequireUserOrService(), ref.Expect(social.KindGroup)); err != nil {
		return nil, err
	}
	groups, err := t.LockGroups(ref.ID)
	if groups[ref.ID] == nil {
		return nil, cmp.Or[error](err, social.NotFound(social.KindGroup))
	}
	if caller.Service {
		return groups[ref.ID], nil
	}
	pair := social.Pair{User: caller.UserID, Object: ref.ID}
	if admins, err := t.Holds(tables.Admins, pair); !admins[pair] {
		return nil, cmp.Or(err, social.ErrNotAdmin())
	}
	return groups[ref.ID], nil
}

// CreateGroup adds a group, and fills in its id and time. It returns ErrRaced if its external id is taken
// or, without restore, has been deleted.
func (t *Tx) CreateGroup(group *social.Group, restore bool) error {
	var references []social.Reference
	if group.ExternalID != "" {
		references = append(references, social.ExternalReference(social.KindGroup, group.ExternalID))
	}
	return t.createExternal(references, restore, func() error {
		row := groupRow{Group: *group}
		if created, err := t.scan(t.tx.NewInsert().Model(&row).On("CONFLICT DO NOTHING").Returning("id, created_ms")); !created {
			return cmp.Or(err, ErrRaced)
		}
		*group = row.Group
		return nil
	})
}

// UpdateGroup stores what can be edited of a locked group.
func (t *Tx) UpdateGroup(group *social.Group) error {
	return t.run(t.tx.NewUpdate().Model(&groupRow{Group: *group}).WherePK().Column("name", "description", "image_url", "metadata", "only_admins_post"))
}

// DeleteGroup deletes a locked group. Its posts count as deleted from then on, and a job removes them.
func (t *Tx) DeleteGroup(group *social.Group) error {
	// The row goes first: that waits for posts that are being published in the group.
	if err := t.run(t.tx.NewDelete().Model(&groupRow{Group: *group}).WherePK()); err != nil {
		return err
	}
	if group.ExternalID != "" {
		if err := t.RememberDeleted(social.ExternalReference(social.KindGroup, group.ExternalID)); err != nil {
			return err
		}
	}
	return t.clearLater(group.Ref(), 0)
}

// Membership is how a user stands in a group, and who else is there. Deleted accounts do not count.
type Membership struct {
	social.Standing
	// These are set only for an admin.
	OtherAdmins  int
	OtherMembers bool
}

// Memberships returns how each of some users stands in a group. It counts OtherAdmins up to maxAdmins.
// One end of each pair must be locked.
func (t *Tx) Memberships(maxAdmins int, pairs ...social.Pair) (map[social.Pair]Membership, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	type row struct {
		social.Pair
		Membership
	}
	args, found := pairArgs(pairs), map[social.Pair]Membership{}
	args["most"] = maxAdmins
	return found, db.ForEach(t.ctx, t.tx, `
		SELECT a, b, `+tables.Follows.Has("a", "b")+`, is_admin, `+tables.Bans.Has("a", "b")+`,
			(SELECT count(*) FROM (SELECT FROM `+otherAdminsSQL("a", "b")+` AND is_admin LIMIT @most::int) others),
			is_admin AND EXISTS (SELECT FROM follows WHERE target_id = b AND follower_id <> a AND `+rule.NotDeleted("follower_id")+` OFFSET 0)
		FROM `+pairsSQL+`, LATERAL (SELECT `+tables.Admins.Has("a", "b")+` OFFSET 0) standing (is_admin)`, args, func(r row) { found[r.Pair] = r.Membership })
}

// otherAdminsSQL returns a FROM clause for a group's admins but one user.
func otherAdminsSQL(user, group string) string {
	return `group_admins other WHERE other.group_id = ` + group + ` AND other.user_id <> ` + user + ` AND ` + rule.NotDeleted("other.user_id")
}

// RequestRecipients returns whom a request to join a group, or its end, concerns: a page of its longest-standing
// admins, and whoever has yet to read of earlier requests.
func (s *Store) RequestRecipients(ctx context.Context, group social.ID) ([]social.ID, error) {
	return db.Query[social.ID](ctx, s.db.Reads(), `
		(SELECT user_id FROM `+otherAdminsSQL("0", "@group::bigint")+` ORDER BY created_ms, user_id LIMIT @size::int)
		UNION SELECT recipient_id FROM notifications WHERE subject_id = @group::bigint AND kind = 'follow_request' AND read_ms IS NULL`,
		db.Args{"group": group, "size": social.MaxPageSize})
}

// HeirSQL returns a query for the member who takes over a group that has lost its last admin: the
// longest-standing one who can be an admin. lock is a locking clause for their row of users, or empty.
func HeirSQL(group, lock string) string {
	return fmt.Sprintf(`SELECT follower_id FROM follows WHERE target_id = %s
		AND EXISTS (SELECT FROM users WHERE id = follower_id AND NOT deleted AND NOT is_suspended AND admin_group_count < %d %s)
		ORDER BY created_ms, follower_id LIMIT 1`, group, social.MaxAdminGroups, lock)
}

// passOnGroup takes one group from a deleted user who is its admin, and reports whether there was one. If it
// has no other admin, its heir takes over.
func (t *Tx) passOnGroup(user social.ID) (found bool, err error) {
	group, err := db.QueryRow[social.ID](t.ctx, t.tx, `SELECT group_id FROM group_admins WHERE user_id = @user LIMIT 1`, db.Args{"user": user})
	if group == 0 || err != nil {
		return false, err
	}
	groups, err := t.LockGroups(group)
	if err != nil {
		return false, err
	}
	if _, err := t.SetPair(tables.Admins, social.Pair{User: user, Object: group}, false); err != nil || groups[group] == nil {
		return true, err
	}
	heir, err := db.QueryRow[social.ID](t.ctx, t.tx, `
		SELECT * FROM (`+HeirSQL("@group", `FOR `+forWrite)+`) heir WHERE NOT EXISTS (SELECT FROM `+otherAdminsSQL("0", "@group")+`)`, db.Args{"group": group})
	if heir == 0 || err != nil {
		return true, err
	}
	if _, err := t.SetPair(tables.Admins, social.Pair{User: heir, Object: group}, true); err != nil {
		return false, err
	}
	if err := t.DiscardInboxes(heir); err != nil {
		return false, err
	}
	return true, t.Record(social.Event{Kind: social.EventGroupUpdated, Subject: social.GroupRef(group)})
}
