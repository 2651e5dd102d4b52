package coalesce

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCallersShareTheNextFetchAndNeverOneUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fetches [][]int
		release := make(chan struct{})
		reader := New(func(_ context.Context, keys []int) (map[int]int, error) {
			fetches = append(fetches, keys)
			<-release
			return map[int]int{1: len(fetches), 2: len(fetches)}, nil
		})
		for _, call := range []struct{ key, wantFetch int }{{1, 1}, {1, 2}, {2, 2}} {
			go func() {
				values, err := reader(t.Context(), call.key)
				assert.NoError(t, err)
				assert.Equal(t, call.wantFetch, values[call.key])
			}()
			synctest.Wait()
		}
		close(release)
		synctest.Wait()
		require.Equal(t, [][]int{{1}, {1, 2}}, fetches)
	})
}

func TestAPanicFailsOneFetch(t *testing.T) {
	reader := New(func(_ context.Context, keys []int) (map[int]int, error) {
		return map[int]int{keys[0]: 6 / keys[0]}, nil
	})
	_, err := reader(t.Context(), 0)
	require.ErrorContains(t, err, "divide by zero")
	values, err := reader(t.Context(), 2)
	require.NoError(t, err)
	require.Equal(t, 3, values[2])
}
