package feed

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/social"
)

// An entry's time is its id's tens, so that 51 and 52 are a tie.
func stretchOf(end bool, ids ...social.ID) social.Stretch {
	s := social.Stretch{End: end}
	for _, id := range ids {
		s.Entries = append(s.Entries, social.Entry{Position: social.Position{Time: social.Millis(id / 10), ID: id}, Kind: social.KindBlog})
	}
	return s
}

func whole(ids ...social.ID) social.Stretch { return stretchOf(true, ids...) }
func part(ids ...social.ID) social.Stretch  { return stretchOf(false, ids...) }

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct {
		in   []social.Stretch
		want social.Stretch
	}{
		"one":                          {[]social.Stretch{part(90, 70)}, part(90, 70)},
		"whole lists interleave":       {[]social.Stretch{whole(90, 50), whole(70, 10)}, whole(90, 70, 50, 10)},
		"an entry in two shows once":   {[]social.Stretch{whole(90, 50), whole(50)}, whole(90, 50)},
		"ties go by id":                {[]social.Stretch{whole(51), whole(53), whole(52)}, whole(53, 52, 51)},
		"the newest horizon holds":     {[]social.Stretch{part(90, 30), part(80, 60), whole(70, 10)}, part(90, 80, 70, 60)},
		"a horizon inside a tie":       {[]social.Stretch{part(52), whole(53, 51)}, part(53, 52)},
		"an unknown list hides all":    {[]social.Stretch{whole(90), part()}, part()},
		"an empty list hides nothing":  {[]social.Stretch{whole(90), whole()}, whole(90)},
		"undelivered come in no order": {[]social.Stretch{whole(50), whole(10, 90)}, whole(90, 50, 10)},
	} {
		assert.Equal(t, c.want, merge(c.in), name)
	}
}

func TestFromStart(t *testing.T) {
	for name, c := range map[string]struct {
		in, want    social.Stretch
		oldestFirst bool
	}{
		"exactly enough":          {in: whole(30, 20), want: whole(30, 20)},
		"a cut is not the end":    {in: whole(30, 20, 10), want: part(30, 20)},
		"from the old end":        {in: whole(30, 20, 10), want: part(10, 20), oldestFirst: true},
		"the old end is not held": {in: part(30, 20, 10), want: part(), oldestFirst: true},
	} {
		assert.Equal(t, c.want, fromStart(c.in, social.Span{Limit: 2, OldestFirst: c.oldestFirst}), name)
	}
}
