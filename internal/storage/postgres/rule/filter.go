package rule

import (
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Filter is a social.PostFilter in SQL, but for its times: those narrow the span that is read.
type Filter struct{ filter social.PostFilter }

// imageLabel is the label under which the posts with images are listed. No post can have it.
const imageLabel = ""

// FilterOf takes a filter, which may be nil, and adds the arguments that a statement about it needs.
func FilterOf(filter *social.PostFilter, args db.Args) Filter {
	if filter == nil {
		return Filter{}
	}
	args["labels"], args["without_labels"] = filter.Labels, filter.WithoutLabels
	if filter.Labels == nil {
		args["labels"] = []string{imageLabel}
	}
	from := map[social.Kind][]social.ID{}
	for _, source := range filter.From {
		from[source.Kind] = append(from[source.Kind], source.ID)
	}
	for _, kind := range social.SourceKinds() {
		args["from_"+string(kind)] = from[kind]
	}
	return Filter{filter: *filter}
}

// Passes returns the condition that the post p passes.
func (f Filter) Passes() string { return f.PassesAsReposted() + ` AND ` + f.isFromASource() }

// PassesAsReposted returns the conditions on the post p that also hold for a repost of it.
func (f Filter) PassesAsReposted() string {
	condition := `true`
	if f.filter.Labels != nil {
		condition += ` AND p.labels && @labels::text[]`
	}
	if len(f.filter.WithoutLabels) > 0 {
		condition += ` AND (p.labels && @without_labels::text[]) IS NOT TRUE`
	}
	if f.filter.HasImages != nil {
		condition += fmt.Sprintf(` AND (cardinality(p.image_urls) > 0) = %t`, *f.filter.HasImages)
	}
	return condition
}

// PassesReposter returns the condition that a user's reposts have a source that passes.
func (f Filter) PassesReposter(user string) string {
	if !f.namesSources() {
		return `true`
	}
	return `(` + user + ` IN (` + f.sources(userSource()) + `)) IS TRUE`
}

func (f Filter) namesSources() bool { return f.filter.From != nil }

func (f Filter) isFromASource() string {
	if !f.namesSources() {
		return `true`
	}
	var ways []string
	for _, source := range Sources() {
		ways = append(ways, fmt.Sprintf(source.isSourceOf, f.sources(source)))
	}
	return `(` + strings.Join(ways, ` OR `) + `)`
}

// sources returns a query for the sources of one kind that the filter names.
func (Filter) sources(source Source) string {
	return `SELECT unnest((SELECT @from_` + string(source.kind) + `::bigint[]))`
}

// HasLabelLists reports whether every post that passes is in one of the lists that LabelLists gives for its sources.
func (f Filter) HasLabelLists() bool {
	return f.filter.Labels != nil || (f.filter.HasImages != nil && *f.filter.HasImages)
}

// LabelLists returns a query for the ids of the lists that have the posts of some sources with one of the
// filter's labels. Each is read as a topic's list is. It gives none for a label that no post has.
func (Filter) LabelLists(sources string) string {
	return `SELECT label_list(source, label) FROM (
		SELECT label FROM unnest((SELECT @labels::text[])) label WHERE EXISTS (SELECT FROM topic_posts WHERE topic_id = label_list(0, label) OFFSET 0)
		OFFSET 0) labels, (` + sources + ` OFFSET 0) sources (source) OFFSET 0`
}
