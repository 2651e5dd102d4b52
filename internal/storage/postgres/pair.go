package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/feedline/feedline/internal/base/coalesce"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// This file reads and writes the tables of pairs, which package tables describes.

// pairsSQL is a table of the pairs in pairArgs. The column a has the user, and b the object.
const pairsSQL = `unnest(@a::bigint[], @b::bigint[]) pair (a, b)`

func pairArgs(pairs []social.Pair) db.Args {
	return db.Args{
		"a": collect.Map(pairs, func(p social.Pair) int64 { return int64(p.User) }),
		"b": collect.Map(pairs, func(p social.Pair) int64 { return int64(p.Object) }),
	}
}

// Related reports which of some pairs stand in a relation now. The map must not be changed.
func (s *Store) Related(ctx context.Context, relation social.Relation, pairs []social.Pair) (map[social.Pair]bool, error) {
	read, ok := s.relations[relation]
	if !ok {
		return nil, fmt.Errorf("unknown relation %q", relation)
	}
	return read(ctx, pairs...)
}

// relationReaders returns, for each relation, a read that concurrent requests share.
func (s *Store) relationReaders() map[social.Relation]coalesce.Func[social.Pair, bool] {
	readers := map[social.Relation]coalesce.Func[social.Pair, bool]{}
	for relation, table := range tables.ByRelation {
		query := `SELECT a, b FROM unnest((SELECT @a::bigint[]), (SELECT @b::bigint[])) pair (a, b) WHERE ` + table.Has("a", "b")
		readers[relation] = coalesce.New(func(ctx context.Context, pairs []social.Pair) (map[social.Pair]bool, error) {
			related, err := db.Query[social.Pair](ctx, s.db.Reads(), query, pairArgs(pairs))
			return collect.Set(related), err
		})
	}
	return readers
}

// NewPair is a pair to store.
type NewPair struct {
	social.Pair
	CreatedAt *social.Millis // nil for now
	AsOf      *social.Millis // nil unless a backend gave one
	Kind      social.Kind    // the object's
	Reaction  string         // of a like; empty for the first of the server's reactions
}

// SetPairs removes and then adds rows of a table, with all the columns that its description names. It keeps
// their counts, and reports which pairs changed. Both ends of each must be locked.
func (t *Tx) SetPairs(table tables.Pairs, add []NewPair, remove []social.Pair) (changed map[social.Pair]bool, err error) {
	removed, err := t.deletePairs(table, remove)
	if err != nil {
		return nil, err
	}
	added, err := t.insertPairs(table, add)
	if err != nil {
		return nil, err
	}
	counts := countChanges{}
	for _, pair := range added {
		counts.addPair(table, pair, 1, table.ObjectKinds...)
	}
	for _, pair := range removed {
		counts.addPair(table, pair, -1, table.ObjectKinds...)
	}
	return collect.Set(slices.Concat(added, removed)), t.changeCounts(counts)
}

// SetPair is SetPairs for one pair.
func (t *Tx) SetPair(table tables.Pairs, pair social.Pair, on bool) (bool, error) {
	add, remove := []NewPair{{Pair: pair}}, []social.Pair(nil)
	if !on {
		add, remove = nil, []social.Pair{pair}
	}
	changed, err := t.SetPairs(table, add, remove)
	return changed[pair], err
}

// insertPairs returns the pairs that were not there before.
func (t *Tx) insertPairs(table tables.Pairs, pairs []NewPair) ([]social.Pair, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	args, columns, arrays := newPairArgs(pairs), "", ""
	if table.HasAsOf {
		columns, arrays = columns+`, as_of_ms`, arrays+`, @as_of::bigint[]`
	}
	if table.KindColumn != "" {
		args["kinds"] = collect.Map(pairs, func(p NewPair) string { return string(p.Kind) })
		columns, arrays = columns+`, `+table.KindColumn, arrays+`, @kinds::text[]::kind[]`
	}
	if table.HasReaction {
		args["reactions"] = t.storedReactions(pairs)
		columns, arrays = columns+`, reaction`, arrays+`, @reactions::text[]`
	}
	ends := table.User + `, ` + table.Object
	return db.Query[social.Pair](t.ctx, t.tx, `
		INSERT INTO `+table.Table+` (created_ms, `+ends+columns+`) SELECT coalesce(at, now_ms()), `+ends+columns+`
		FROM unnest(@times::bigint[], @a::bigint[], @b::bigint[]`+arrays+`) pair (at, `+ends+columns+`)
		ON CONFLICT DO NOTHING RETURNING `+ends, args)
}

// deletePairs returns the pairs that were there. It costs one index probe for each.
func (t *Tx) deletePairs(table tables.Pairs, pairs []social.Pair) ([]social.Pair, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	return db.Query[social.Pair](t.ctx, t.tx, `
		DELETE FROM `+table.Table+` WHERE ctid = ANY (ARRAY(
			SELECT found.ctid FROM `+pairsSQL+`, LATERAL (SELECT ctid FROM `+table.Row("a", "b")+` OFFSET 0) found))
		RETURNING `+table.User+`, `+table.Object, pairArgs(pairs))
}

// Holds reports which of some pairs a table has.
func (t *Tx) Holds(table tables.Pairs, pairs ...social.Pair) (map[social.Pair]bool, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	found, err := db.Query[social.Pair](t.ctx, t.tx, `SELECT a, b FROM `+pairsSQL+` WHERE `+table.Has("a", "b"), pairArgs(pairs))
	return collect.Set(found), err
}

// Blocked reports between which pairs of users there is a block, whoever made it. An id of zero is nobody.
func (t *Tx) Blocked(pairs []social.Pair) (map[social.Pair]bool, error) {
	if !slices.ContainsFunc(pairs, func(p social.Pair) bool { return p.Object != 0 }) {
		return nil, nil
	}
	blocked, err := db.Query[social.Pair](t.ctx, t.tx,
		`SELECT a, b FROM `+pairsSQL+` WHERE `+tables.Blocks.Has("a", "b")+` OR `+tables.Blocks.Has("b", "a"), pairArgs(pairs))
	return collect.Set(blocked), err
}

// ErrBlocked returns the error for an act across a block. It does not say who made the block.
func ErrBlocked() error {
	return social.Errorf(social.CodeForbidden, "there is a block between you and this user")
}

// RefuseIfBlocked returns ErrBlocked if there is a block between a user and any of some others.
func (t *Tx) RefuseIfBlocked(user social.ID, others ...social.ID) error {
	blocked, err := t.Blocked(collect.Map(others, func(other social.ID) social.Pair { return social.Pair{User: user, Object: other} }))
	if len(blocked) > 0 {
		return ErrBlocked()
	}
	return err
}
