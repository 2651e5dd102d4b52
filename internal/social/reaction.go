package social

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// MaxReaction is the most characters in the name of a reaction.
const MaxReaction = 50

// DefaultReactions returns the reactions of a server whose operator has chosen none.
func DefaultReactions() []string { return []string{"like", "love", "laugh", "wow", "sad", "angry"} }

// Reactions are the names that a like can have.
type Reactions struct {
	// Names are those that the server takes. A new like without a name gets the first.
	Names []string
	// Unnamed is the reaction that is stored as the empty text, and that has no stored count. It was the
	// first name when the database got reactions, and stays the same if the names change.
	Unnamed string
}

// CheckReactionNames applies the rules for an operator's list of reactions.
func CheckReactionNames(field string, names []string) error {
	if len(names) == 0 {
		return fmt.Errorf("%s must list at least one name", field)
	}
	for i, name := range names {
		if CheckRequired(field, name, MaxReaction) != nil || name != strings.TrimSpace(name) {
			return fmt.Errorf("%s has the name %q; a name has 1 to %d characters, and no space at either end", field, name, MaxReaction)
		}
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("%s has the name %q twice", field, name)
		}
	}
	return nil
}

// Check refuses a name that the server does not take.
func (r Reactions) Check(name string) error {
	if !slices.Contains(r.Names, name) {
		return BadInput("reaction", "reaction must be one of %s", strings.Join(r.Names, ", "))
	}
	return nil
}

// CheckOn is Check for a read of a post. A name that was taken off the list passes if the post still has it.
func (r Reactions) CheckOn(post *Post, name string) error {
	if slices.ContainsFunc(r.Counts(post), func(c ReactionCount) bool { return c.Reaction == name }) {
		return nil
	}
	return r.Check(name)
}

// Stored returns the text that stands for a reaction in the database.
func (r Reactions) Stored(name string) string {
	if name == r.Unnamed {
		return ""
	}
	return name
}

// Name is the inverse of Stored.
func (r Reactions) Name(stored string) string { return cmp.Or(stored, r.Unnamed) }

// ReactionCount is how many of a post's likes have one reaction.
type ReactionCount struct {
	Reaction string
	Count    int
}

// Counts returns the reactions of a post, most used first and then by name. They add up to its count of likes.
func (r Reactions) Counts(post *Post) []ReactionCount {
	counts, unnamed := []ReactionCount{}, post.LikeCount
	for name, count := range post.ReactionCounts {
		counts, unnamed = append(counts, ReactionCount{Reaction: name, Count: count}), unnamed-count
	}
	if unnamed > 0 {
		counts = append(counts, ReactionCount{Reaction: r.Unnamed, Count: unnamed})
	}
	slices.SortFunc(counts, func(a, b ReactionCount) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Reaction, b.Reaction)) })
	return counts
}

// Marks are what one user has put on one post.
type Marks struct {
	Reaction string // empty unless they like it

	Bookmarked, Reposted, MutedThread bool
}
