package transfer

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/feedline/feedline/internal/storage/postgres/bulk"
)

// Summary is what came of an import.
type Summary struct {
	bulk.ImportCounts
	Kind   Kind
	Source string
	DryRun bool
	Took   time.Duration

	Rows       int64
	Duplicates int64 // of an earlier row, or of what was in the database
	SelfPairs  int64 // rows whose two ends are the same user
	NotChosen  int64 // rows that --where left out
	Bad        int64
	Future     int64 // rows whose time had not come yet
}

// String returns the summary in one line.
func (s Summary) String() string {
	verbs := [5]string{"Imported", "created", "updated", "skipped", "appointed"}
	if s.DryRun {
		verbs = [5]string{"Dry run: would import", "create", "update", "skip", "appoint"}
	}
	parts := []string{fmt.Sprintf("%s %s from %s of %s in %.1f s",
		verbs[0], counted(s.Added, s.Kind.noun()), counted(s.Rows, "row"), s.Source, s.Took.Seconds())}
	if s.NewUsers > 0 {
		parts = append(parts, verbs[1]+" "+counted(s.NewUsers, "user"))
	}
	if s.NewTopics > 0 {
		parts = append(parts, verbs[1]+" "+counted(s.NewTopics, "topic"))
	}
	if s.Updated > 0 {
		parts = append(parts, verbs[2]+" "+counted(s.Updated, s.Kind.noun()))
	}
	if s.NewAdmins > 0 {
		parts = append(parts, verbs[4]+" "+counted(s.NewAdmins, "admin"))
	}
	blocked := "blocked "
	if s.Kind == Members {
		blocked = "banned "
	}
	var skipped []string
	for _, reason := range []struct {
		n         int64
		noun, why string
	}{
		{s.Duplicates, "duplicate", ""},
		{s.SelfPairs, "self-" + s.Kind.noun(), ""},
		{s.Blocked, blocked + s.Kind.noun(), ""},
		{s.Expired, "expired " + s.Kind.noun(), ""},
		{s.Bad, "bad row", ""},
		{s.NotChosen, "row", " that --where leaves out"},
		{s.NotPublic, "row", " naming a post that is not public"},
		{s.Ended, s.Kind.noun(), " that had been ended since"},
		{s.Deleted, "row", " naming something deleted"},
	} {
		if reason.n > 0 {
			skipped = append(skipped, counted(reason.n, reason.noun)+reason.why)
		}
	}
	if len(skipped) > 0 {
		parts = append(parts, verbs[3]+" "+strings.Join(skipped, ", "))
	}
	if s.KeptPrivate > 0 {
		parts = append(parts, counted(s.KeptPrivate, "private account")+" not made public")
	}
	if s.Future > 0 {
		parts = append(parts, counted(s.Future, "future time")+" taken as now")
	}
	return strings.Join(parts, "; ") + "."
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

// grouped writes a number with commas between its thousands.
func grouped(n int64) string { return message.NewPrinter(language.English).Sprint(n) }
