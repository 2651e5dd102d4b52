package transfer

import (
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Kind is what a file holds.
type Kind string

// The kinds of file. A kind of pairs, other than members, has the name of its table, and needs a constant only if code names it.
const (
	Users     Kind = "users"
	Topics    Kind = "topics"
	Groups    Kind = "groups"
	Members   Kind = "members"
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

// canBePrivate reports whether each row is something that is either private or public.
func (k Kind) canBePrivate() bool { return k == Users || k == Groups }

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
	kinds := map[Kind]kindOfFile{
		Users:     {format: userFormat(), load: bulk.Users(), convert: (*Import).userRow},
		Topics:    {format: topicFormat(), load: bulk.Topics(), convert: (*Import).topicRow},
		Groups:    {format: groupFormat(), load: bulk.Groups(), convert: (*Import).groupRow},
		Members:   {format: memberFormat(), load: bulk.Members(), convert: (*Import).pairRow, targets: []social.Kind{social.KindGroup}},
		Blogs:     {format: postFormat(social.KindBlog), load: bulk.Posts(social.KindBlog), convert: (*Import).postRow},
		Questions: {format: postFormat(social.KindQuestion), load: bulk.Posts(social.KindQuestion), convert: (*Import).postRow},
		Comments:  {format: postFormat(social.KindComment), load: bulk.Posts(social.KindComment), convert: (*Import).postRow},
	}
	for _, table := range tables.AllPairs {
		if table.Doer != "" {
			kinds[Kind(table.Table)] = kindOfFile{format: pairFormat(table), load: bulk.Pairs(table), convert: (*Import).pairRow, targets: table.ObjectKinds}
		}
	}
	return kinds
}
