package transfer_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/transfer"
)

// BenchmarkImportFollows loads 2 million follows among 100,000 new users, and then the same rows by
// a plain COPY into the same indexed table of another database. Run it with -benchtime 1x.
func BenchmarkImportFollows(b *testing.B) {
	for _, order := range []string{"shuffled", "sorted"} {
		b.Run(order, func(b *testing.B) {
			const users, each = 100_000, 20
			file, copyText := generatedFollows(users, each, order == "shuffled")
			var imported, copied time.Duration
			for b.Loop() {
				d := newDatabase(b)
				start := time.Now()
				require.EqualValues(b, users*each, d.load(transfer.Follows, file).Added)
				imported += time.Since(start)

				d = newDatabase(b)
				start = time.Now()
				_, err := d.conn.PgConn().CopyFrom(b.Context(), strings.NewReader(copyText),
					`COPY follows (follower_id, target_id, created_ms, target_kind) FROM STDIN`)
				require.NoError(b, err)
				copied += time.Since(start)
			}
			b.ReportMetric(imported.Seconds()/float64(b.N), "import-s")
			b.ReportMetric(copied.Seconds()/float64(b.N), "copy-s")
			b.ReportMetric(imported.Seconds()/copied.Seconds(), "import/copy")
		})
	}
}

// generatedFollows has every user follow others chosen evenly, which spreads the updates of
// counters the widest. It gives them as a file to import, and as text for COPY.
func generatedFollows(users, each int, shuffled bool) (file, copyText string) {
	random := rand.New(rand.NewPCG(1, 1))
	var pairs [][2]int
	for follower := range users {
		stride := (users - 1) / each
		for i := range each {
			pairs = append(pairs, [2]int{follower + 1, (follower+1+i*stride+random.IntN(stride))%users + 1})
		}
	}
	if shuffled {
		random.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
	}
	var csv, text strings.Builder
	csv.WriteString("follower,followee,created_at\n")
	for i, pair := range pairs {
		at := time.UnixMilli(1_700_000_000_000 + int64(i)*1000).UTC()
		fmt.Fprintf(&csv, "%d,%d,%s\n", pair[0], pair[1], at.Format(time.RFC3339))
		fmt.Fprintf(&text, "%d\t%d\t%d\tuser\n", pair[0], pair[1], at.UnixMilli())
	}
	return csv.String(), text.String()
}
