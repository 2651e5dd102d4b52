package discovery

import (
	"context"
	"maps"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// MaxUnindexed is how many names that wait for the index a search will look through itself.
const MaxUnindexed = 200

// SearchResult is what the index knows of a text.
type SearchResult struct {
	Matches []social.ID // most followed first
	Exact   social.ID   // has the text as its handle, or as a topic or a group its external id
	// Unindexed has up to MaxUnindexed+1 users and topics of which the index cannot say whether they match.
	Unindexed []social.ID
}

// Search finds the most followed users or topics that match, whoever may see them.
func (s *Store) Search(ctx context.Context, kind social.Kind, search social.Search, limit int) (SearchResult, error) {
	return s.search(ctx, searchAllSQL[kind], nil, search, limit)
}

var searchAllSQL = map[social.Kind]string{
	social.KindUser: searchSQL(social.KindUser, "true"), social.KindTopic: searchSQL(social.KindTopic, "true"), social.KindGroup: searchSQL(social.KindGroup, "true"),
}

// SearchFor is Search for those that the viewer can see and has not silenced. It costs twice as much.
func (s *Store) SearchFor(ctx context.Context, viewer social.Caller, kind social.Kind, search social.Search, limit int) (SearchResult, error) {
	if kind != social.KindUser {
		return s.Search(ctx, kind, search, limit)
	}
	v, args := rule.ViewerOf(viewer)
	return s.search(ctx, searchSQL(kind, v.VisibleAndNotMuted("e.id")), args, search, limit)
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// search runs a searchSQL.
//
// There are two ways to find the matches. If a text is rare, they are all read from its keys and sorted. If
// it is common, enough of them turn up soon in a walk from the most followed down. The statement tries both
// within a budget of entries, which grows until one of them is enough.
func (s *Store) search(ctx context.Context, query string, conditionArgs db.Args, search social.Search, limit int) (SearchResult, error) {
	const firstBudget = 64
	var prefixes, keyPatterns, longPrefixes []string
	for _, lookup := range search.KeyLookups() {
		prefix, _, _ := strings.Cut(lookup.Start, " ")
		prefixes = append(prefixes, prefix)
		keyPatterns = append(keyPatterns, strings.ReplaceAll(likeEscaper.Replace(lookup.Start), " ", "_")+"%")
		longPrefixes = append(longPrefixes, lookup.LongNameStart)
	}
	args := db.Args{
		"prefixes": prefixes, "key_patterns": keyPatterns, "long_prefixes": longPrefixes,
		"patterns": collect.Map(search.Terms, func(term string) string { return "%" + likeEscaper.Replace(term) + "%" }),
		"text":     search.Text, "handle": social.HandleKey(search.Text), "unindexed": MaxUnindexed + 1, "size": limit,
	}
	maps.Copy(args, conditionArgs)
	for budget := firstBudget; ; budget *= 4 {
		args["budget"] = budget
		found, err := db.QueryRow[struct {
			Rare bool
			SearchResult
		}](ctx, s.db.Reads(), query, args)
		if err != nil || found.Rare || len(found.Matches) == limit {
			return found.SearchResult, err
		}
	}
}

// searchSQL returns the statement that finds the matching entries e for which a condition holds.
func searchSQL(kind social.Kind, condition string) string {
	matches, exact := `words LIKE ALL ((SELECT @patterns::text[])::text[]) AND `+condition, `SELECT id FROM `+tables.Of(kind)+` WHERE external_id = @text`
	if kind == social.KindUser {
		exact = `SELECT id FROM users WHERE handle_key = @handle`
	}
	ofKind := `kind = '` + string(kind) + `'`
	const best = ` ORDER BY followers DESC, id LIMIT (SELECT @size::int)`
	// A step of the walk, which stays in the index, costs about a sixteenth of the look-up of an entry.
	return `
		SELECT rare.ids IS NOT NULL,
			CASE WHEN rare.ids IS NOT NULL THEN ARRAY(
				SELECT id FROM (SELECT id, followers, words FROM search_entries WHERE id = ANY (rare.ids) OFFSET 0) e WHERE ` + matches + best + `
			) ELSE ARRAY(
				SELECT id FROM (
					SELECT id, followers, words FROM search_entries WHERE ` + ofKind + ` ORDER BY followers DESC, id LIMIT (SELECT 16 * @budget::bigint)
				) e WHERE ` + matches + best + `
			) END,
			coalesce((` + exact + `), 0),
			ARRAY(SELECT id FROM search_entries WHERE unindexed IS NOT NULL ORDER BY id DESC LIMIT (SELECT @unindexed::int))
		FROM (SELECT (` + rareLookupSQL(ofKind) + `) OFFSET 0) rare (ids)`
}

// rareLookupSQL returns a query for the ids that the first social.KeyLookup finds which stays within the
// budget. It has no row if none does.
func rareLookupSQL(ofKind string) string {
	keys := func(prefix, condition string) string {
		return `ARRAY(
			SELECT id FROM search_keys WHERE ` + ofKind + ` AND key >= ` + prefix + ` AND key < ` + prefix + ` || chr(1114111) AND ` + condition + `
			ORDER BY key LIMIT (SELECT @budget::bigint))`
	}
	// One in 17 of the keys that miss the pattern is taken all the same, so that reading them uses up the budget too.
	return `
		SELECT ids FROM (SELECT unnest(@prefixes::text[]), unnest(@key_patterns::text[]), unnest(@long_prefixes::text[])) lookup (prefix, pattern, long_prefix),
			LATERAL (SELECT ` + keys("prefix", `(key LIKE pattern OR id % 17 = 0)`) + ` || ` + keys("long_prefix", `long_prefix <> ''`) + ` OFFSET 0) keyed (ids)
		WHERE cardinality(ids) < (SELECT @budget::bigint) LIMIT 1`
}
