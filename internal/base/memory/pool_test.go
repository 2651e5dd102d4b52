package memory

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCachesInOnePoolKeepTheirOwnValues(t *testing.T) {
	pool := NewPool(1 << 20)
	cleared, kept := NewPooled[int64, string](pool), NewPooled[int64, string](pool)
	cleared.Set(1, "first", 5)
	kept.Set(1, "second", 6)
	value, _ := cleared.Get(1)
	assert.Equal(t, "first", value)

	cleared.Clear()
	_, found := cleared.Get(1)
	assert.False(t, found)
	value, _ = kept.Get(1)
	assert.Equal(t, "second", value)
}
