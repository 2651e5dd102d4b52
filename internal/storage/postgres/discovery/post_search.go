package discovery

import (
	"context"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

const (
	// scannedPerMatch is how many of the newest posts a search reads for each match that it wants, before it asks the index of terms.
	scannedPerMatch = 100
	// maxLookedUp is how many of a search's terms the index is asked for, the longest first. The others are only checked.
	maxLookedUp = 8
)

// SearchPosts reads a span of the posts that the index has as matches, as far as a viewer can see them and
// has not silenced their authors. A post that has just been edited may no longer match.
//
// It first tries the newest posts in order, which soon finds enough for common words. Otherwise the matches are
// likely to be few, so it takes them all from the index of terms, and sorts them.
func (s *Store) SearchPosts(
	ctx context.Context, viewer social.Caller, search social.PostSearch, kinds social.KindSet, filter *social.PostFilter, span social.Span,
) (social.Stretch, error) {
	v, args := rule.ViewerOf(viewer)
	args["newer_time"], args["newer_id"], args["older_time"], args["older_id"] = span.Newer.Time, span.Newer.ID, span.Older.Time, span.Older.ID
	args["size"], args["scanned"] = span.Limit, scannedPerMatch*span.Limit
	args["patterns"] = collect.Map(search.Phrases, func(phrase social.Terms) string { return "%" + string(phrase) + "%" }) // No term has a wildcard.
	const (
		inSpan  = `(created_ms, post_id) < (@newer_time::bigint, @newer_id::bigint) AND (created_ms, post_id) > (@older_time::bigint, @older_id::bigint)`
		order   = ` ORDER BY created_ms DESC, post_id DESC`
		matches = `terms LIKE ALL (@patterns::text[])`
	)
	shown := rule.OfKinds(kinds) + ` AND ` + rule.FilterOf(filter, args).Passes() + `
		AND p.author_id NOT IN (` + rule.Silenced(v.ID) + `) AND ` + v.CanSeePost("p")
	read := func(candidates, condition string) ([]social.Entry, error) {
		return db.Query[social.Entry](ctx, s.db.Reads(), `
			SELECT found.*, kind FROM (`+candidates+order+` OFFSET 0) found,
				LATERAL (SELECT kind FROM posts p WHERE p.id = found.post_id AND `+shown+` OFFSET 0) p
			WHERE `+condition+order+` LIMIT (SELECT @size::int)`, args)
	}

	entries, err := read(`
		SELECT created_ms, post_id FROM (SELECT * FROM post_terms WHERE `+inSpan+order+` LIMIT (SELECT @scanned::int)) newest WHERE `+matches, `true`)
	if err == nil && len(entries) < span.Limit {
		entries, err = read(`
			SELECT * FROM (SELECT created_ms, post_id FROM post_terms WHERE `+hasTermsSQL(search, filter, args)+` OFFSET 0) with_terms WHERE `+inSpan,
			`(SELECT `+matches+` FROM post_terms WHERE post_id = found.post_id)`)
	}
	return social.Stretch{Entries: entries, End: len(entries) < span.Limit}, err
}

// hasTermsSQL returns a condition that the index of terms can answer, and that every match meets. It adds its arguments.
func hasTermsSQL(search social.PostSearch, filter *social.PostFilter, args db.Args) string {
	var terms []string
	for _, phrase := range search.Phrases {
		terms = append(terms, strings.Fields(string(phrase))...)
	}
	slices.SortStableFunc(terms, func(a, b string) int { return len(b) - len(a) })
	terms = terms[:min(len(terms), maxLookedUp)]

	condition := `split_terms(terms) @> (SELECT @terms::text[])`
	if filter != nil && filter.HasImages != nil && *filter.HasImages {
		terms = append(terms, imageTerm)
	}
	if filter != nil && filter.Labels != nil {
		args["label_terms"] = collect.Map(filter.Labels, labelTerm)
		condition += ` AND split_terms(terms) && (SELECT @label_terms::text[])`
	}
	// The index tries every one of these terms on each candidate, so many of them would cost more than they save.
	if filter != nil && filter.From != nil && len(filter.From) <= social.MaxFilterLabels {
		args["source_terms"] = collect.Map(filter.From, func(source social.Ref) string { return sourceTerm(source.ID) })
		condition += ` AND split_terms(terms) && (SELECT @source_terms::text[])`
	}
	args["terms"] = terms
	return condition
}
