package transfer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

// This file knows the columns that change what a row means: those that say that a follow is only
// asked for, that a post is deleted or not public, or that a vote is against. Such a column is known
// by its name or by its values. Knowing one only ever stops an import; it never changes a row.

// valueTest says which values of a column leave a row as it seems. We call those values plain.
type valueTest int

const (
	anyValue    valueTest = iota // every value but a warning word
	mustBeOff                    // empty or false, as in is_deleted or ended_at
	mustBeOn                     // neither empty nor false, as in approved or accepted_at
	mustBeUsual                  // true, or a word such as "active" or "like", as in status or vote
	mustBeOpen                   // a word such as "public", as in visibility
	mustBeWord                   // anything but a numeric code other than 1, as in a user's status
	mustBeAbove                  // anything but zero, a negative number or false, as in an edge's weight
)

// meaning is how one column of one kind of file is judged.
type meaning struct {
	kind Kind
	test valueTest
}

// namePattern matches a column's name, as tabular.NameKey writes it, if it is one of some words with
// nothing but fillers round it. So "deleted" matches is_deleted and postDeletedAt, but not deleted_count.
func namePattern(words string) *regexp.Regexp {
	const fillers = `(?:is|was|has|been|marked|as|soft|at|on|by|of|to|for|date|datetime|time|timestamp|ts|utc|gmt|ms|flag|flg|yn|ind|code|id|level|` +
		`user|account|profile|post|blog|question|topic|follow|follower|like|request|friend|friendship|row|record|edge|group|member|membership|admin|moderator|category)*`
	return regexp.MustCompile(`^` + fillers + `(?:` + strings.Join(strings.Fields(words), "|") + `)` + fillers + `$`)
}

// The names of the columns that matter, by the kinds of file in which they do.
var (
	offInAny = namePattern(`del deleted? deletion removed? destroyed discarded erased trash(ed)? archived? hidden hide invisible draft
		private protected secret unlisted restricted blocked banned suspended disabled deactivated inactive pending
		rejected declined denied cancell?ed revoked withdrawn retracted spam tombstoned? (friends|followers|members|subscribers)only`)
	offInUsers = namePattern(`locked silenced closed`)
	offInPosts = namePattern(`unpublished unapproved scheduled anonymous expire[sd]? expiry expiration password recipient paywall(ed)?`)
	offInRoots = namePattern(`parent (in)?reply(tostatus|totweet)? reblog(ged)? retweet(ed)?(status)? repost`) // Such a row is no blog or question.
	offInPairs = namePattern(`muted ignored end(ed|s)? (valid|active|muted|blocked)?until validto expire[sd]? expiry expiration stopped left kicked undone
		un(follow|lik|block|mut|subscrib|repost)(e|ed)? disliked? down(voted?)? negative reversed?`)

	onInAny     = namePattern(`active approved visible public published enabled`)
	onInContent = namePattern(`accepted confirmed valid live current publish show display`)
	onInPairs   = namePattern(`following liked positive up(voted?)? recommended blocking muting`)

	openInAny     = namePattern(`visibility visibleto privacy(setting)? audience`)
	openInPosts   = namePattern(`scope access sharedwith`)
	statusInPosts = namePattern(`(moderation|approval|review|publish|publication)?status (moderation|approval|review|workflow|publish)(state)?`)
	usualInPairs  = namePattern(`(relation|relationship|reaction|vote|action|event|interaction|approval|subscription)?(status|state|type|kind|value)
		relation relationship reaction vote action event interaction approval direction dir rating score stars sign polarity sentiment like`)
	weightInPairs = namePattern(`weight \d+`) // An edge list's columns are named by their positions.
	codeInAny     = namePattern(`status`)
	codeInPosts   = namePattern(`state`)

	// rowKeyName matches the name of a row's own number, which says nothing of the row.
	rowKeyName = regexp.MustCompile(`^(like|vote|rating|reaction|relation|relationship|action|event|interaction)id$`)
)

// meaningOf returns how the column with this name is judged.
func meaningOf(kind Kind, key string) meaning {
	pairs, roots := kind.IsPairs(), kind == Blogs || kind == Questions
	posts := roots || kind == Comments
	if verb, isTime := strings.CutSuffix(key, "at"); isTime && isWordFor(kind, verb) {
		return meaning{kind, anyValue} // An empty liked_at in a file of likes is only an unknown time.
	}
	isOwnVerb := (kind == Blocks && strings.Contains(key, "blocked") || kind == Mutes && strings.Contains(key, "muted")) && !strings.Contains(key, "un")
	for _, rule := range []struct {
		applies bool
		name    *regexp.Regexp
		test    valueTest
	}{
		{isOwnVerb, offInAny, mustBeOn}, {isOwnVerb, offInPairs, mustBeOn},
		{true, offInAny, mustBeOff}, {kind.canBePrivate(), offInUsers, mustBeOff}, {posts, offInPosts, mustBeOff},
		{roots, offInRoots, mustBeOff}, {pairs, offInPairs, mustBeOff},
		// An "accepted" comment is the best answer to a question, and the others are comments too.
		{true, onInAny, mustBeOn}, {pairs || (posts && !strings.Contains(key, "accepted")), onInContent, mustBeOn}, {pairs, onInPairs, mustBeOn},
		{true, openInAny, mustBeOpen}, {posts, openInPosts, mustBeOpen},
		{posts, statusInPosts, mustBeUsual}, {pairs && !rowKeyName.MatchString(key), usualInPairs, mustBeUsual},
		{kind == Likes && !strings.HasSuffix(key, "id"), weightInPairs, mustBeUsual}, {pairs, weightInPairs, mustBeAbove},
		{true, codeInAny, mustBeWord}, {posts, codeInPosts, mustBeWord},
	} {
		if rule.applies && rule.name.MatchString(key) {
			return meaning{kind, rule.test}
		}
	}
	return meaning{kind, anyValue}
}

// isPlain reports whether a value, as plainValue writes it, leaves a row as it seems.
func (m meaning) isPlain(value string) bool {
	switch m.test {
	case mustBeOff:
		return value == "" || value == "false"
	case mustBeOn:
		return value != "" && value != "false" && !strings.HasPrefix(value, "-")
	case mustBeUsual:
		return value == "" || value == "true" || usualWords[value] || isWordFor(m.kind, value)
	case mustBeOpen:
		return value == "" || openWords[value]
	case mustBeWord:
		_, err := strconv.Atoi(value)
		return err != nil && value != "false"
	case mustBeAbove:
		return value != "false" && !strings.HasPrefix(value, "-")
	case anyValue:
	}
	return true
}

func wordSet(words string) map[string]bool { return collect.Set(strings.Fields(words)) }

var (
	usualWords = wordSet(`active accepted approved confirmed published publish posted public visible live enabled ok normal
		open closed answered unanswered resolved solved edited user directed joined`)
	openWords    = wordSet(`public everyone everybody anyone all open visible`)
	likeWords    = wordSet(`+1 up upvote love heart star favorite favourite fav positive thumbsup thumbs_up 👍 ❤️ ❤`)
	replyWords   = wordSet(`comment reply answer repost retweet reblog`)
	warningWords = wordSet(`pending requested invited rejected declined denied cancelled canceled revoked withdrawn expired ended inactive
		deleted removed trash trashed archived hidden spam draft auto-draft unpublished unapproved scheduled revision
		private protected secret unlisted followers followers_only friends_only only_me
		block blocked mute muted banned suspended disabled deactivated
		unfollow unfollowed unlike unliked unblock unblocked unmute unmuted dislike disliked downvote thumbs_down`)
)

// isWordFor reports whether a value only repeats what the file holds, as "blocked" does in a file of blocks.
func isWordFor(kind Kind, value string) bool {
	ending, found := strings.CutPrefix(value, strings.TrimSuffix(kind.noun(), "e"))
	return (found && slices.Contains([]string{"", "e", "s", "es", "ed", "ing"}, ending)) || (kind == Likes && likeWords[value])
}

// isWarningWord reports whether a value casts doubt on its row, whatever its column is called.
func isWarningWord(kind Kind, value string) bool {
	isReason := value == "spam" && (kind == Blocks || kind == Mutes)
	isOtherPost := (kind == Blogs || kind == Questions) && replyWords[value]
	return isOtherPost || (warningWords[value] && !isWordFor(kind, value) && !isReason)
}

var numberName = regexp.MustCompile(`id$|phone|mobile|^tel|number|count|size|bytes`)

// isTime reports whether a value is a time. A bare number is one only if it lies between the year 2000
// and now, and the column's name does not say that it is some other number.
func isTime(key, text string) bool {
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return tabular.IsDate(text)
	}
	at, err := tabular.NewTimes(time.UTC, "").Parse(text)
	return err == nil && at.Year() >= 2000 && at.Before(time.Now()) && !numberName.MatchString(key)
}
