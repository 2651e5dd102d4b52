package batch

import (
	"errors"

	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/feature/group"
	"github.com/feedline/feedline/internal/feature/post"
	"github.com/feedline/feedline/internal/feature/topic"
	"github.com/feedline/feedline/internal/social"
)

// syncRemovals deletes users, topics, groups and posts. An external id that is not there yet is remembered as deleted.
func syncRemovals(b *external.Batch, targets []social.Reference) ([]external.Result, error) {
	results := make([]external.Result, len(targets))
	var unknown []social.Reference
	for i, target := range targets {
		var err error
		switch {
		case b.ID(target) != 0:
			err = external.OrDeleted(remove(b, social.Ref{Kind: target.Kind, ID: b.ID(target)}))
			if err != nil && !errors.Is(err, external.ErrDeleted) {
				return nil, err
			}
		case b.IsDeleted(target) || target.ExternalID == "":
			err = b.Require("target", target)
		default:
			unknown = append(unknown, target)
		}
		results[i] = external.Result{Value: err == nil, Err: err}
	}
	return results, b.DeleteUnknown(unknown)
}

func remove(b *external.Batch, target social.Ref) error {
	switch {
	case target.Kind.IsPost():
		return post.Remove(b.Tx, target)
	case target.Kind == social.KindUser:
		return account.Remove(b.Tx, target)
	case target.Kind == social.KindGroup:
		return group.Remove(b.Tx, social.Unrestricted(), target)
	default:
		return topic.Remove(b.Tx, target)
	}
}
