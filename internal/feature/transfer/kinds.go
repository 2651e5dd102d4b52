package transfer

import (
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
)

// Kind is what a file holds.
type Kind string

// The kinds of file.
const (
	Users     Kind = "users"
	Topics    Kind = "topics"
	Follows   Kind = "follows"
	Blogs     Kind = "blogs"
	Questions Kind = "questions"
	Comments  Kind = "comments"
	Likes     Kind = "likes"
	Reposts   Kind = "reposts"
	Mutes     Kind = "mutes"
	Blocks    Kind = "blocks"
)

func (k Kind) noun() string { return strings.TrimSuffix(string(k), "s") }

// IsPairs reports whether each row relates a user to one other thing.
func (k Kind) IsPairs() bool { return kindsOfFile()[k].targets != nil }

// kindOfFile is how one kind of file is read and stored.
type kindOfFile struct {
	format tabular.Format
	load   bulk.ImportKind
	// convert checks a row. A broken rule is a *social.Error whose field is the column.
	convert func(*Import, datedRow) (bulk.ImportRow, error)
	// targets are the kinds that the second end of a pair can have.
	targets []social.Kind
}

func kindsOfFile() map[Kind]kindOfFile {
	users := []social.Kind{social.KindUser}
	return map[Kind]kindOfFile{
		Users:     {format: userFormat(), load: bulk.Users(), convert: (*Import).userRow},
		Topics:    {format: topicFormat(), load: bulk.Topics(), convert: (*Import).topicRow},
		Blogs:     {format: postFormat(social.KindBlog), load: bulk.Posts(social.KindBlog), convert: (*Import).postRow},
		Questions: {format: postFormat(social.KindQuestion), load: bulk.Posts(social.KindQuestion), convert: (*Import).postRow},
		Comments:  {format: postFormat(social.KindComment), load: bulk.Posts(social.KindComment), convert: (*Import).postRow},
		Follows:   {format: followFormat(), load: bulk.Follows(), convert: (*Import).pairRow, targets: social.SourceKinds()},
		Likes:     {format: reactionFormat("liker", "liked", "likeable"), load: bulk.Likes(), convert: (*Import).pairRow, targets: social.PostKinds()},
		Reposts:   {format: reactionFormat("reposter", "reposted", "repostable"), load: bulk.Reposts(), convert: (*Import).pairRow, targets: social.PostKinds()},
		Mutes:     {format: silenceFormat("muter", "muted"), load: bulk.Mutes(), convert: (*Import).pairRow, targets: users},
		Blocks:    {format: silenceFormat("blocker", "blocked"), load: bulk.Blocks(), convert: (*Import).pairRow, targets: users},
	}
}
