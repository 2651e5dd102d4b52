package transfer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
)

// Options are the flags of an import.
type Options struct {
	Kind Kind

	// How the file is written.
	Encoding   string
	Separator  byte
	Header     tabular.Header
	Escapes    tabular.Escapes
	NullWords  []string
	DecimalIDs DecimalIDs
	Zone       *time.Location // for times that name none; nil is UTC
	DateOrder  tabular.DateOrder

	// What its columns mean.
	Columns     map[string]string
	Where       []Condition // a row is imported only if all of these hold
	PrivateIf   []Condition // a user is private if any of these holds
	Metadata    []string    // the columns that go into metadata
	Ignore      []string    // the columns that may be dropped, whatever they hold
	User        string      // who acts in every row, in a file that is one user's list
	NumberFrom  *int64      // the id of the first row, in a file with no ids
	Undirected  bool
	SubjectKind social.Kind // of the posts that comments are on; empty for either
	TargetKind  social.Kind // of what is followed, liked or reposted; empty for the usual

	RestoreDeleted bool
	SkipBad        bool
	DryRun         bool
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
		{"--user", o.User != "", pairs, "follows, likes, reposts, mutes and blocks"},
		{"--separator space", o.Separator == ' ', pairs && o.User == "", "an edge list, such as one of follows"},
		{"--subject-kind", o.SubjectKind != "", o.Kind == Comments, "comments"},
		{"--target-kind", o.TargetKind != "", len(kind.targets) > 1, "follows, likes and reposts"},
		{"--number-from", o.NumberFrom != nil, !pairs, "users, topics and posts"},
		{"--private-if", len(o.PrivateIf) > 0, o.Kind == Users, "users"},
		{"--metadata", len(o.Metadata) > 0, kind.format.Index("metadata") >= 0, "topics and posts"},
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
func (o Options) testedColumns() (names []string) {
	for _, condition := range slices.Concat(o.Where, o.PrivateIf) {
		names = append(names, condition.column)
	}
	return names
}

// metadataColumns returns the columns that --metadata names.
func (o Options) metadataColumns() (names []string) {
	for _, column := range o.Metadata {
		names = append(names, strings.TrimSuffix(column, numberSuffix))
	}
	return names
}
