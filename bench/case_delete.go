package main

import (
	"context"
	"fmt"
	"time"

	"github.com/feedline/feedline/bench/load"
)

const likesOfEachErasedPost = 1_500

// prepareDelete times deleting a much liked post against one with few likes, and erasing a large account against a small one.
func prepareDelete(ctx context.Context, s *site) {
	crowd := s.addCrowd(ctx, s.crowdSize())
	s.startFeedline(ctx)
	enterPost := func(fans []int64) *entrant {
		return s.enter(number(len(fans))+" likes", s.feedline, s.repeated(func(ctx context.Context) (result load.Result) {
			replied, _ := s.timeDeletion(ctx, 1, fans, func(blog int64) string { return fmt.Sprintf(`deletePost(id: "blog_%d")`, blog) })
			result.Add(replied)
			return result
		}))
	}
	few, many := enterPost(crowd[:10]), enterPost(crowd)
	s.showLatencyRatio("Deleting a post with "+many.Name+", median time to the reply against "+few.Name, many, few)

	enterAccount := func(blogs int) *entrant {
		return s.enter(number(blogs)+" posts", s.feedline, s.repeated(func(ctx context.Context) load.Result {
			_, cleared := s.timeDeletion(ctx, blogs, crowd[:likesOfEachErasedPost], func(int64) string { return `deleteAccount` })
			return load.Result{Count: blogs * likesOfEachErasedPost, Elapsed: cleared}
		}))
	}
	small, large := enterAccount(10), enterAccount(len(crowd)/500)
	s.showRate("Likes erased a second, with their notifications", large)
	s.showTimeRatio("Erasing an account with "+large.Name+" of 1,500 likes, time for each like against "+small.Name, large, small)
}

// timeDeletion adds a user with some liked blogs, and sends a mutation as them. It returns the time to the
// reply, and to the end of the job that clears what is left.
func (s *site) timeDeletion(ctx context.Context, blogs int, fans []int64, mutation func(blog int64) string) (replied, cleared time.Duration) {
	user, added := s.addBlogger(ctx, blogs)
	s.addLikes(ctx, added, fans)
	_, replied = s.feedline.ask(s.request(user, `mutation { `+mutation(added[0])+` { __typename } }`, nil))
	repliedAt := time.Now()
	s.awaitSQL(ctx, "the clearing to end", `SELECT NOT EXISTS (SELECT FROM uncleared) AND NOT EXISTS (SELECT FROM deleted_users)`)
	return replied, replied + time.Since(repliedAt)
}
