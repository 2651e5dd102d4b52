package transfer

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

// openFollows opens a file of follows. It may be one user's list, which names only the followees.
func (o Options) openFollows(r io.Reader, format tabular.Format) (*tabular.Reader, error) {
	if o.Follower != "" {
		return openOwnList(r, format)
	}
	reader, err := tabular.Open(r, format)
	missing, ok := errors.AsType[*tabular.MissingError](err)
	if !ok {
		return reader, err
	}
	const ownList = "if it lists whom one user follows, name that user with --follower ID"
	lacksOnlyFollower := slices.Equal(missing.Columns, []string{"follower"})
	switch {
	case lacksOnlyFollower && (len(missing.Header) == 1 || strings.EqualFold(missing.Header[0], "Account address")): // Mastodon's
		return nil, errors.New("the file has no follower column; " + ownList)
	case len(missing.Header) == 1:
		return nil, errors.New("the file has only one column, and so no follower column; " + ownList + " --columns followee=1")
	case lacksOnlyFollower:
		return nil, fmt.Errorf("%w; or, %s", err, ownList)
	default:
		return nil, err
	}
}

func openOwnList(r io.Reader, format tabular.Format) (*tabular.Reader, error) {
	format.Edges, format.Columns = false, slices.Clone(format.Columns)
	format.Columns[0] = tabular.Column{Name: "follower", Aliases: "follower_id"}
	reader, err := tabular.Open(r, format)
	if err == nil && reader.Source("follower") != "" {
		return nil, errors.New("the file has a follower column of its own; leave out --follower")
	}
	return reader, err
}
