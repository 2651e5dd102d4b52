// Package repeats finds the reposts that a feed shows, without reading the repeats on every page. A repeat
// is a repost that follows another of the same post, in the same feed, within social.RepeatWindow.
//
// Time is cut into periods of that length. Within a period every repost but the first is a repeat, and the
// first is one if it comes soon after the last of the period before. So the first and the last of each
// period decide everything. Those are the samples, which a process keeps for each reader and post.
package repeats

import (
	"context"
	"maps"
	"slices"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Finder is safe for concurrent use.
type Finder struct {
	db   *db.DB
	kept memory.Cache[key, *samples]
}

// New returns a Finder that keeps up to cacheBytes of samples.
func New(database *db.DB, cacheBytes uint64) *Finder {
	return &Finder{db: database, kept: memory.NewCache[key, *samples](cacheBytes)}
}

// Forget drops all samples. Call it when the database may have lost commits, and so given out versions again.
func (f *Finder) Forget() { f.kept.Clear() }

type key struct {
	viewer       social.Caller
	reader, post social.ID
	includeOwn   bool
}

func keyOf(viewer social.Caller, feed social.Feed, post social.ID) key {
	return key{viewer: social.Caller{UserID: viewer.UserID, Service: viewer.Service}, reader: feed.Reader, post: post, includeOwn: feed.IncludeOwn}
}

// samples stand for all the reposts of one post that reach one reader.
type samples struct {
	version string            // changes with the reader's follows, mutes and blocks, and with the post's repost_order_version
	visible []social.Position // oldest first
	unseen  []social.ID       // the reposts of suspended users, which count again if that ends
}

// shown returns the reposts that are no repeats.
func (s *samples) shown() (shown []social.Position) {
	for i, sample := range s.visible {
		if i == 0 || !(&social.Repost{ID: sample.ID, CreatedAt: sample.Time}).Repeats(s.visible[i-1]) {
			shown = append(shown, sample)
		}
	}
	return shown
}

// cover reports whether every repost up to some time that was added after the samples were read is a repeat.
func (s *samples) cover(upTo social.Millis) bool {
	return len(s.visible) > 0 && upTo < s.visible[len(s.visible)-1].Time+social.RepeatWindow
}

// Shown returns, for some posts, the places of the reposts that reach a feed's reader and repeat no other
// repost. upTo has the posts, each with the time up to which its answer must be complete.
//
// It runs one statement to check the samples that it has kept, and one to read those that it lacks.
func (f *Finder) Shown(ctx context.Context, viewer social.Caller, feed social.Feed, upTo map[social.ID]social.Millis) (map[social.ID][]social.Position, error) {
	known := map[social.ID]*samples{}
	for post, time := range upTo {
		if kept, ok := f.kept.Get(keyOf(viewer, feed, post)); ok && kept.cover(time) {
			known[post] = kept
		}
	}
	if err := f.dropOutdated(ctx, viewer, feed, known); err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Collect(maps.Keys(upTo)), func(post social.ID) bool { return known[post] != nil })
	fresh, err := f.readSamples(ctx, viewer, feed, missing)
	if err != nil {
		return nil, err
	}
	for post, s := range fresh {
		known[post] = s
		f.kept.Set(keyOf(viewer, feed, post), s, 200+16*(len(s.visible)+len(s.unseen)))
	}
	shown := make(map[social.ID][]social.Position, len(known))
	for post, s := range known {
		shown[post] = s.shown()
	}
	return shown, nil
}
