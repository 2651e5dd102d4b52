package demo

import (
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// groupTables holds the groups, but not their members, who are among the follows.
type groupTables struct {
	groups, admins, requests, bans Table
	isPrivate                      map[string]bool // by name
}

func newGroups() *groupTables {
	return &groupTables{
		groups:    newTable("groups", "id external_id name description is_private only_admins_post created_ms"),
		admins:    newTable("group_admins", "user_id group_id created_ms"),
		requests:  newTable("follow_requests", "follower_id target_id target_kind created_ms"),
		bans:      newTable("group_bans", "user_id group_id created_ms"),
		isPrivate: map[string]bool{},
	}
}

// add takes the fields of a group's line in extras. Its first member is its admin.
func (t *groupTables) add(g *generator, f []string) {
	key, isPrivate, name, description, members := f[1], f[2] == "private", f[3], f[4], f[5]
	id := g.addSource(social.KindGroup, key, members)
	t.isPrivate[key] = isPrivate
	t.groups.add(id, ExternalID(key), name, description+" (Generated sample group.)", isPrivate, f[2] == "notices", g.now-30*day)
	t.admins.add(g.ids[strings.Fields(members)[0]], id, g.now-18*day)
	for _, asker := range g.idsOf(f[6:]) {
		t.requests.add(asker, id, string(social.KindGroup), g.now-asker*hour)
	}
}
