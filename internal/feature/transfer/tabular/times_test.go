package tabular_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

func TestTimes(t *testing.T) {
	t.Parallel()
	paris, err := time.LoadLocation("Europe/Paris")
	require.NoError(t, err)
	for want, texts := range map[string][]string{
		"2024-07-15T13:30:00Z": {
			"2024-07-15T13:30:00Z", "2024-07-15t13:30:00z", "2024-07-15T19:00:00+05:30", "2024-07-15T13:30:00+0000", "2024-07-15 09:30:00-04",
			"2024-07-15 13:30:00 UTC", "2024-07-15 15:30:00 +0200 CEST", "1721050200", "1721050200000", "Mon Jul 15 13:30:00 +0000 2024",
			"2024-07-15 15:30:00", "2024-07-15T15:30", "2024/7/15 15:30", "15.07.2024 15:30", "7/15/2024 3:30 PM", "20240715153000", "July 15, 2024 15:30",
		},
		"2024-07-15T13:30:00.25Z": {"2024-07-15 13:30:00.250+0000", "1721050200.25", "1721050200250"},
		"2024-01-14T23:00:00Z":    {"2024-01-15", "20240115", "15-Jan-2024", "2024年1月15日"},
	} {
		for _, text := range texts {
			at, err := tabular.NewTimes(paris, "").Parse(text)
			require.NoError(t, err, text)
			assert.Equal(t, want, at.UTC().Format(time.RFC3339Nano), text)
		}
	}
}

func TestWhatIsNotATime(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"yesterday": "is not a time", "2023-02-29": "calendar", "13/13/2024": "calendar", "2024-01-02 25:00": "time of day",
		"2024-01-02 10:00 EST": "is not a time", "45292": "spreadsheet", "1/2/24": "--date-order", "1721050200000000": "is not a time",
	} {
		_, err := tabular.NewTimes(time.UTC, "").Parse(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestOneDateSettlesTheOrderOfTheRest(t *testing.T) {
	t.Parallel()
	times := tabular.NewTimes(time.UTC, "")
	_, err := times.Parse("01/02/2024")
	require.ErrorIs(t, err, tabular.ErrDateOrder)
	_, err = times.Parse("02/13/2024")
	require.NoError(t, err)
	at, err := times.Parse("01/02/2024")
	require.NoError(t, err)
	assert.Equal(t, time.January, at.Month())
	_, err = times.Parse("13/02/2024")
	require.ErrorContains(t, err, "is not in the order mdy")

	at, err = tabular.NewTimes(time.UTC, tabular.DayFirst).Parse("1/2/24")
	require.NoError(t, err)
	assert.Equal(t, "2024-02-01", at.Format(time.DateOnly))
}
