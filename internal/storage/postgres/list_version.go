package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// ListVersion returns the state that a list other than an inbox is in now.
func (s *Store) ListVersion(ctx context.Context, list social.List) (social.ListVersion, error) {
	versions, err := s.listVersions(ctx, list)
	return versions[list], err
}

func (s *Store) fetchListVersions(ctx context.Context, lists []social.List) (map[social.List]social.ListVersion, error) {
	owners, names := make([]int64, len(lists)), make([]string, len(lists))
	for i, l := range lists {
		owners[i], names[i] = int64(l.Owner), string(l.Name)
	}
	versions := make(map[social.List]social.ListVersion, len(lists))
	var row social.ListVersion
	err := s.db.Each(ctx, `
		SELECT o, l, (`+generationSQL+`), coalesce((SELECT version FROM list_versions WHERE owner_id = o AND list = l), 0)
		FROM unnest((SELECT $1::bigint[]), (SELECT $2::text[])) AS wanted (o, l)`,
		[]any{owners, names}, []any{&row.Owner, &row.Name, &row.Generation, &row.Version}, func() { versions[row.List] = row })
	return versions, err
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
	versions := map[social.List]int64{}
	var raised social.ListVersion
	if err := t.each(`
		INSERT INTO list_versions AS v (owner_id, list, version) SELECT * FROM unnest(@owners::bigint[], @names::text[], @steps::bigint[])
		ON CONFLICT (owner_id, list) DO UPDATE SET version = v.version + excluded.version
		RETURNING owner_id, list, version, (`+generationSQL+`)`,
		db.Args{
			"owners": column(lists, func(l social.List) int64 { return int64(l.Owner) }),
			"names":  column(lists, func(l social.List) string { return string(l.Name) }),
			"steps":  column(lists, func(l social.List) int64 { return steps[l] }),
		},
		[]any{&raised.Owner, &raised.Name, &raised.Version, &raised.Generation},
		func() { versions[raised.List] = raised.Version - steps[raised.List] }); err != nil {
		return err
	}
	for i := range changes {
		versions[changes[i].List]++
		changes[i].Version, changes[i].Generation = versions[changes[i].List], raised.Generation
	}
	t.listChanges = append(t.listChanges, changes...)
	return nil
}
