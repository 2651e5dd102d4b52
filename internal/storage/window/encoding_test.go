package window

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
)

func entry(kind social.Kind, time social.Millis, id social.ID) social.Entry {
	return social.Entry{Position: social.Position{Time: time, ID: id}, Kind: kind}
}

func TestMembers(t *testing.T) {
	for member, e := range map[string]social.Entry{
		"0000000000000009b": entry(social.KindBlog, 5, 9),
		"0000000000000010q": entry(social.KindQuestion, 5, 10),
		"0000000000000001c": entry(social.KindComment, 5, 1),
		"0000000000000002t": entry(social.KindTopic, 5, 2),
		"0000000000000003r": entry(social.KindRepost, 5, 3),
		"9007199254740991u": entry(social.KindUser, 5, social.MaxID),
	} {
		encoded, err := encodeMember(e)
		require.NoError(t, err)
		assert.Equal(t, member, encoded)
		parsed, ok := parseEntry(member, "5")
		assert.True(t, ok)
		assert.Equal(t, e, parsed)
	}
	_, err := encodeMember(entry("planet", 5, 1))
	assert.ErrorContains(t, err, `unexpected kind "planet"`)
}

func TestParseView(t *testing.T) {
	const nine, eight = "0000000000000009b", "0000000000000008b"
	found := func(end bool, entries ...social.Entry) View {
		return View{Found: true, Version: 3, Stretch: social.Stretch{Entries: append([]social.Entry{}, entries...), End: end}}
	}
	for name, c := range map[string]struct {
		reply string
		want  View
	}{
		"missing":             {"", View{}},
		"behind":              {"v2 end -inf", View{}},
		"being built":         {"v3:token end -inf", View{}},
		"empty":               {"v3 end -inf", found(true)},
		"down to the horizon": {"v3 " + nine + " 7", found(false, entry(social.KindBlog, 7, 9))},
		"down to the end":     {"v3 " + nine + " -7 end -inf", found(true, entry(social.KindBlog, -7, 9))},
		"a round score":       {"v3 " + nine + " 1.7e+12", found(false, entry(social.KindBlog, 17e11, 9))},
		"up to the limit":     {"v3 " + nine + " 7 " + eight + " 7 end -inf", found(false, entry(social.KindBlog, 7, 9), entry(social.KindBlog, 7, 8))},
		"an unknown kind":     {"v3 0000000000000009x 7", View{Damaged: true}},
		"no head":             {nine + " " + nine + " 7", View{Damaged: true}},
	} {
		assert.Equal(t, c.want, parseView(c.reply, social.Newest(2), 3), name)
	}
}
