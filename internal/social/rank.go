package social

import (
	"math"
	"time"
)

// MaxRanked is the most posts in a ranked scroll.
const MaxRanked = 500

// PostRank is all that it takes to put a post in its place in a ranked feed.
type PostRank struct {
	ID   ID
	Rank float64
}

// Rank returns log2(1 + likes + 2 × comments + 3 × reposts) + created / halfLife, multiplied by the
// half-life in milliseconds so that equal ranks come out equal. Unranked comments are left out.
// Package discovery, in storage/postgres, says the same in SQL.
func (p *Post) Rank(halfLife time.Duration) PostRank {
	weight := 1 + p.LikeCount + 2*max(p.CommentCount-p.UnrankedCommentCount, 0) + 3*p.RepostCount
	// The whole part of the logarithm is added as an integer, so that it is never rounded.
	fraction, doublings := math.Frexp(float64(weight))
	whole := int64(p.CreatedAt) + int64(doublings)*halfLife.Milliseconds()
	return PostRank{ID: p.ID, Rank: float64(whole) + math.Log2(fraction)*float64(halfLife.Milliseconds())}
}
