package social

import (
	"math"
	"time"
)

// The limits of ranking.
const (
	MaxRanked      = 500 // posts in a ranked scroll
	MaxRankings    = 100
	MaxRankingName = 50
	MaxFormula     = 2_000 // characters
	MaxParamsBytes = 4 << 10
	MaxEndorsedBy  = 3
)

// Ranking is a formula that a service has stored under a name.
type Ranking struct{ Name, Formula string }

// CheckRankingName applies the limits on a ranking's name, which the argument field gave.
func CheckRankingName(field, name string) error { return CheckRequired(field, name, MaxRankingName) }

// Candidate is a post that may get a place in a ranked feed. It has what most formulas ask of a post, and
// no more, because a process keeps hundreds for each reader.
type Candidate struct {
	ID, AuthorID             ID
	CreatedAt                Millis
	Likes, Comments, Reposts int32 // Comments leaves out the unranked ones.
	IsComment                bool
}

// Candidate returns the post as a candidate.
func (p *Post) Candidate() Candidate {
	return Candidate{
		ID: p.ID, AuthorID: p.AuthorID, CreatedAt: p.CreatedAt, IsComment: p.Kind == KindComment,
		Likes: int32(p.LikeCount), Comments: int32(max(p.CommentCount-p.UnrankedCommentCount, 0)), Reposts: int32(p.RepostCount),
	}
}

// Rank returns log2(1 + likes + 2 × comments + 3 × reposts) + created / halfLife, multiplied by the
// half-life in milliseconds so that equal ranks come out equal. Package discovery, in storage/postgres,
// says the same in SQL.
func (c *Candidate) Rank(halfLife time.Duration) float64 {
	weight := 1 + int64(c.Likes) + 2*int64(c.Comments) + 3*int64(c.Reposts)
	var log logarithm
	if uint64(weight) < uint64(len(smallLogarithms)) {
		log = smallLogarithms[weight]
	} else {
		log = logarithmOf(weight)
	}
	return float64(int64(c.CreatedAt)+log.whole*halfLife.Milliseconds()) + log.fraction*float64(halfLife.Milliseconds())
}

// logarithm is one to the base 2. Its whole part is an integer, so that it is never rounded.
type logarithm struct {
	whole    int64
	fraction float64
}

func logarithmOf(n int64) logarithm {
	fraction, doublings := math.Frexp(float64(n))
	return logarithm{whole: int64(doublings), fraction: math.Log2(fraction)}
}

// smallLogarithms has those of most posts' weights. A page ranks hundreds of posts.
var smallLogarithms = func() (logs [256]logarithm) {
	for n := range logs {
		logs[n] = logarithmOf(int64(n))
	}
	return logs
}()
