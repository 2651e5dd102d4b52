package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// ListVersion returns the state that a list other than an inbox is in now.
func (s *Store) ListVersion(ctx context.Context, list social.List) (social.ListVersion, error) {
	versions, err := s.listVersions(ctx, list)
	return versions[list], err
}

func (s *Store) fetchListVersions(ctx context.Context, lists []social.List) (map[social.List]social.ListVersion, error) {
	versions, err := db.Query[social.ListVersion](ctx, s.db.Primary(), `
		SELECT name, owner, (`+generationSQL+`), coalesce((SELECT version FROM list_versions WHERE owner_id = owner AND list = name), 0)
		FROM unnest((SELECT @owners::bigint[]), (SELECT @names::text[])) AS wanted (owner, name)`, listArgs(lists))
	return collect.ByKey(versions, func(v social.ListVersion) social.List { return v.List }), err
}

func listArgs(lists []social.List) db.Args {
	return db.Args{
		"owners": collect.Map(lists, func(l social.List) int64 { return int64(l.Owner) }),
		"names":  collect.Map(lists, func(l social.List) string { return string(l.Name) }),
	}
}

// listChange returns a change that has no version yet.
func listChange(list social.List, entry social.Entry, removed bool) social.ListChange {
	return social.ListChange{ListVersion: social.ListVersion{List: list}, Entry: entry, Removed: removed}
}

// changeLists raises a list's version for each of its changes, writes that version into the change, and
// keeps the changes for Write to take to their windows.
func (t *Tx) changeLists(changes []social.ListChange) error {
	if len(changes) == 0 {
		return nil
	}
	var lists []social.List
	steps := map[social.List]int64{}
	for _, change := range changes {
		if steps[change.List]++; steps[change.List] == 1 {
			lists = append(lists, change.List)
		}
	}
	args := listArgs(lists)
	args["steps"] = collect.Map(lists, func(l social.List) int64 { return steps[l] })
	raised, err := db.Query[social.ListVersion](t.ctx, t.tx, `
		INSERT INTO list_versions AS v (owner_id, list, version) SELECT * FROM unnest(@owners::bigint[], @names::text[], @steps::bigint[])
		ORDER BY 1, 2 -- Every write locks them in this order.
		ON CONFLICT (owner_id, list) DO UPDATE SET version = v.version + excluded.version
		RETURNING list, owner_id, (`+generationSQL+`), version`, args)
	if err != nil {
		return err
	}
	versions := map[social.List]int64{} // as they were before these changes
	for _, list := range raised {
		versions[list.List] = list.Version - steps[list.List]
	}
	for i := range changes {
		versions[changes[i].List]++
		changes[i].Version, changes[i].Generation = versions[changes[i].List], raised[0].Generation
	}
	t.listChanges = append(t.listChanges, changes...)
	return nil
}
