package social

import (
	"cmp"
	"slices"
)

// CheckLabels refuses more than limit labels, and any that is blank or too long.
func CheckLabels(field string, labels []string, limit int) error {
	if err := CheckCount(field, len(labels), limit); err != nil {
		return err
	}
	for _, label := range labels {
		if IsBlank(label) {
			return BadInput(field, "%s has a blank label", field)
		}
		if err := CheckText("a label", label, MaxLabel); err != nil {
			return BadInput(field, "in %s, %v", field, err)
		}
	}
	return nil
}

// PostFilter narrows a list of posts and reposts. All that it gives must hold. A nil *PostFilter lets
// everything pass. rule.Filter, in storage/postgres, says the same in SQL.
type PostFilter struct {
	Labels        []string // nil for any
	WithoutLabels []string
	From          []Ref // nil for any source; sorted by id
	HasImages     *bool
	Since, Until  *Millis
}

// Check applies the limits on a filter's labels.
func (f *PostFilter) Check() error {
	return cmp.Or(CheckLabels("labels", f.Labels, MaxFilterLabels), CheckLabels("withoutLabels", f.WithoutLabels, MaxFilterLabels))
}

// Passes reports whether an entry passes. The entry is a post, or a repost of it if repost is not nil.
func (f *PostFilter) Passes(post *Post, repost *Repost) bool {
	if f == nil {
		return true
	}
	hasLabel := func(label string) bool { return slices.Contains(post.Labels, label) }
	switch {
	case f.Labels != nil && !slices.ContainsFunc(f.Labels, hasLabel), slices.ContainsFunc(f.WithoutLabels, hasLabel):
		return false
	case f.HasImages != nil && *f.HasImages != (len(post.ImageURLs) > 0):
		return false
	case repost != nil:
		return f.coversTime(repost.CreatedAt) && f.coversSource(UserRef(repost.UserID))
	default:
		return f.coversTime(post.CreatedAt) && slices.ContainsFunc(post.Sources(), f.coversSource)
	}
}

func (f *PostFilter) coversTime(time Millis) bool {
	return (f.Since == nil || time >= *f.Since) && (f.Until == nil || time < *f.Until)
}

func (f *PostFilter) coversSource(source Ref) bool {
	_, found := slices.BinarySearchFunc(f.From, source, func(a, b Ref) int { return cmp.Compare(a.ID, b.ID) })
	return found || f.From == nil
}

// Narrow returns the part of a span in which an entry can pass.
func (f *PostFilter) Narrow(span Span) Span {
	if f == nil {
		return span
	}
	if f.Since != nil && span.Older.Time < *f.Since {
		span.Older = Position{Time: *f.Since}
	}
	if f.Until != nil && span.Newer.Time >= *f.Until {
		span.Newer = Position{Time: *f.Until}
	}
	if (f.Labels != nil && len(f.Labels) == 0) || (f.From != nil && len(f.From) == 0) {
		span.Newer = span.Older
	}
	return span
}
