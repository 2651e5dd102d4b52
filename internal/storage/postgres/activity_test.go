package postgres_test

import (
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func TestOneCommentCanNotifySeveralUsers(t *testing.T) {
	store, err := postgres.Open(t.Context(), testenv.Database(t), postgres.Options{Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer store.Close()
	_, err = store.Migrate(t.Context())
	require.NoError(t, err)

	require.NoError(t, store.Write(t.Context(), func(tx *postgres.Tx) error {
		create := func(draft social.Draft) (*social.Post, error) {
			posts, err := tx.CreatePosts([]social.Draft{draft})
			require.NoError(t, err)
			return posts[0], nil
		}
		blog, err := create(social.Draft{Kind: social.KindBlog, AuthorID: 100})
		require.NoError(t, err)
		comment, err := create(social.Draft{Kind: social.KindComment, AuthorID: 101, Subject: blog.Ref()})
		require.NoError(t, err)
		activity := social.Activity{Kind: social.ActivityComment, Actor: 101, Subject: blog.Ref(), Comment: comment.ID}

		notifications := map[social.ID]bool{}
		for _, recipient := range []social.ID{100, 102} {
			activity.Recipient = recipient
			states, err := tx.ActivityStates([]social.Activity{activity})
			require.NoError(t, err)
			require.False(t, states[activity].Told)
			ids, err := tx.AddActivities([]postgres.DoneActivity{{Activity: activity, At: comment.CreatedAt}})
			require.NoError(t, err)
			notifications[ids[0]] = true
		}
		require.Len(t, notifications, 2)
		return nil
	}))
}
