package transfer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
)

// Options are the settings of an import. The tags make them flags.
//
// A row is imported only if all of Where hold for it. A user or a group is private if any of PrivateIf holds.
type Options struct {
	Kind Kind           `kong:"-"`
	Zone *time.Location `kong:"-"` // the zone that Timezone names; nil is UTC

	Columns        map[string]string `mapsep:"," placeholder:"COLUMN=NAME,..." help:"Which of the file's columns is which, by header or by position from 1: follower=fan,followee=star."`
	Undirected     bool              `help:"Take each row of follows as a follow each way."`
	Where          []Condition       `sep:"none" placeholder:"COLUMN=VALUE,..." help:"Import only the rows in which one of the file's columns has one of these values, or with != none of them. It may be repeated."`
	PrivateIf      []Condition       `sep:"none" placeholder:"COLUMN=VALUE,..." help:"Make the users or groups private whose rows meet this condition, which is written as for --where."`
	Metadata       []string          `placeholder:"COLUMN" help:"Put these columns of the file into the metadata of users, posts, topics or groups. COLUMN:number stores a number and not text."`
	Ignore         []string          `placeholder:"COLUMN" help:"Drop these columns of the file, even if they seem to change what a row means."`
	User           string            `aliases:"follower" placeholder:"ID" help:"The external id of the user whose follows, memberships, likes, reposts, bookmarks, mutes or blocks the file lists, if no column says so."`
	NumberFrom     *int64            `placeholder:"N" help:"Give the rows the ids N, N+1 and so on, if the file has no id column."`
	NullWords      []string          `name:"null" placeholder:"WORD" help:"The bare words that stand for no value, such as NULL, or none if every word is text."`
	Header         tabular.Header    `enum:",yes,no" default:"" placeholder:"yes|no" help:"Whether the first row names the columns, where the file does not show it."`
	Separator      string            `enum:",comma,semicolon,tab,pipe,space" default:"" placeholder:"NAME" help:"What separates the columns, where the file does not show it: comma, semicolon, tab, pipe, or space for an edge list."`
	Escapes        tabular.Escapes   `enum:",postgres,mysql,none" default:"" placeholder:"postgres|mysql|none" help:"Whether backslashes between tabs are the escapes of PostgreSQL's text format or of MySQL's INTO OUTFILE."`
	DecimalIDs     DecimalIDs        `name:"decimal-ids" enum:",whole,keep" default:"" placeholder:"whole|keep" help:"Whether an id such as 7.0 means 7, or is kept as it is."`
	Encoding       string            `placeholder:"NAME" help:"The file's encoding if it is not UTF-8 and has no byte-order mark, such as windows-1252, gbk or utf-16le."`
	Timezone       string            `placeholder:"ZONE" help:"The zone of times that name none, such as Europe/Paris or +08:00. Default: UTC."`
	DateOrder      tabular.DateOrder `enum:",dmy,mdy,ymd" default:"" placeholder:"ORDER" help:"How to read a date such as 01/02/2024: dmy, mdy or ymd."`
	SubjectKind    social.Kind       `enum:",blog,question" default:"" placeholder:"KIND" help:"What comments are on, where a blog and a question share an id: blog or question."`
	TargetKind     social.Kind       `enum:",user,topic,group,blog,question,comment" default:"" placeholder:"KIND" help:"What is followed (user, topic, group or question), or liked, reposted or bookmarked (blog, question or comment), for rows that do not say."`
	RestoreDeleted bool              `help:"Bring back the deleted users, topics, groups and posts that the file holds. By default their rows are skipped."`
	SkipBad        bool              `help:"Import the good rows, and list the bad ones. By default one bad row stops the whole import."`
	DryRun         bool              `help:"Check and count, but write nothing."`
}

// check refuses a flag that has no meaning for the kind of file.
func (o Options) check(kind kindOfFile) error {
	pairs := o.Kind.IsPairs()
	for _, flag := range []struct {
		name        string
		given, fits bool
		onlyFor     string
	}{
		{"--undirected", o.Undirected, o.Kind == Follows && o.User == "", "follows that name both users"},
		{"--user", o.User != "", pairs, "follows, members, likes, reposts, bookmarks, mutes and blocks"},
		{"--separator space", o.Separator == "space", pairs && o.User == "", "an edge list, such as one of follows"},
		{"--subject-kind", o.SubjectKind != "", o.Kind == Comments, "comments"},
		{"--target-kind", o.TargetKind != "", len(kind.targets) > 1, "follows, likes, reposts and bookmarks"},
		{"--number-from", o.NumberFrom != nil, !pairs, "users, topics, groups and posts"},
		{"--private-if", len(o.PrivateIf) > 0, o.Kind.canBePrivate(), "users and groups"},
		{"--metadata", len(o.Metadata) > 0, kind.format.Index("metadata") >= 0, "users, topics, groups and posts"},
	} {
		if flag.given && !flag.fits {
			return fmt.Errorf("%s is only for %s", flag.name, flag.onlyFor)
		}
	}
	if o.TargetKind != "" && !slices.Contains(kind.targets, o.TargetKind) {
		return fmt.Errorf("for %s, --target-kind must be %s", o.Kind, anyOf(kind.targets))
	}
	return nil
}

// testedColumns returns the columns that --where and --private-if name.
func (o Options) testedColumns() []string {
	return collect.Map(slices.Concat(o.Where, o.PrivateIf), func(c Condition) string { return c.column })
}

// metadataColumns returns the columns that --metadata names.
func (o Options) metadataColumns() []string {
	return collect.Map(o.Metadata, func(column string) string { return strings.TrimSuffix(column, numberSuffix) })
}
