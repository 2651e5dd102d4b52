package window

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/feedline/feedline/internal/social"
)

const (
	idDigits  = 16
	endMember = "end"
)

func keyPrefix(generation string) string { return "feedline:" + generation + ":" }

func key(generation string, list social.List) string {
	return keyPrefix(generation) + string(list.Name) + ":" + strconv.FormatInt(int64(list.Owner), 10)
}

func parseKey(generation, key string) (social.List, bool) {
	name, digits, _ := strings.Cut(strings.TrimPrefix(key, keyPrefix(generation)), ":")
	owner, err := strconv.ParseInt(digits, 10, 64)
	return social.List{Name: social.ListName(name), Owner: social.ID(owner)}, err == nil
}

// kindLetters has the letter that stands for each kind in a member of the sorted set. Never give a letter another
// meaning, because the windows that are already in Redis use it.
var kindLetters = [...]struct {
	kind   social.Kind
	letter byte
}{
	{social.KindBlog, 'b'}, {social.KindQuestion, 'q'}, {social.KindComment, 'c'}, {social.KindUser, 'u'}, {social.KindTopic, 't'}, {social.KindRepost, 'r'},
	{social.RepostMarker, 'm'}, // The scripts know this letter.
}

// encodeMember returns an entry's member in the sorted set: its id, and then the letter of its kind. The id is
// padded with zeros, because Redis orders members with the same score by their bytes.
func encodeMember(e social.Entry) (string, error) {
	for _, k := range kindLetters {
		if k.kind == e.Kind {
			return fmt.Sprintf("%0*d%c", idDigits, e.ID, k.letter), nil
		}
	}
	return "", social.UnknownKind(e.Kind)
}

func parseEntry(member, score string) (e social.Entry, ok bool) {
	if len(member) != idDigits+1 {
		return e, false
	}
	for _, k := range kindLetters {
		if k.letter == member[idDigits] {
			e.Kind = k.kind
		}
	}
	id, idErr := strconv.Atoi(member[:idDigits])
	time, timeErr := strconv.Atoi(score)
	if timeErr != nil {
		// Some versions of Redis print a round score as 1.7e+12.
		var f float64
		f, timeErr = strconv.ParseFloat(score, 64)
		time = int(f)
	}
	e.Position = social.Position{Time: social.Millis(time), ID: social.ID(id)}
	return e, e.Kind != "" && idErr == nil && timeErr == nil
}
