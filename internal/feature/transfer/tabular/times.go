package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DateOrder is the order of the parts in a date such as 01/02/2024.
type DateOrder string

// The orders that --date-order takes.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// ErrDateOrder is the error for a date that has two readings, until the order is known.
var ErrDateOrder = errors.New("day and month could be swapped")

var errNoTime = errors.New("is not a time; write it as 2024-05-31T09:30:00Z, as 2024-05-31, or in Unix seconds or milliseconds")

var (
	unixPattern    = regexp.MustCompile(`^(-?\d{1,13})(?:\.(\d+))?$`)
	versionPattern = regexp.MustCompile(`^\d\.\d+\.\d\d?$`) // such as 1.2.3
	datePattern    = regexp.MustCompile(`^(\d{1,4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,4})日?(?:(?:T|,? +)(.+))?$`)
	clockPattern   = regexp.MustCompile(`^(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([AP]M)? ?(Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?(?: [A-Z]{3,4})?)?$`)
)

// Times reads the times of one file, and learns from them how the file writes its dates.
type Times struct {
	zone    *time.Location
	order   DateOrder
	told    bool // the order comes from --date-order, not from the file
	sawUnix bool
}

// NewTimes reads times with no zone as being in zone. order may be empty.
func NewTimes(zone *time.Location, order DateOrder) *Times {
	return &Times{zone: zone, order: order, told: order != ""}
}

// KnowsOrder reports whether the order of day and month is known.
func (t *Times) KnowsOrder() bool { return t.order != "" }

// Parse reads a time. Apart from ErrDateOrder, its errors are worded to follow the text, as in: "soon" is not a time.
func (t *Times) Parse(text string) (time.Time, error) {
	if (len(text) == 10 || len(text) == 13) && isDigits(text) { // only for speed
		return t.parseUnix(text, "")
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	if at, err := time.ParseInLocation(time.DateTime, text, t.zone); err == nil {
		return at, nil
	}
	for _, layout := range []string{"20060102", "20060102150405", "20060102T150405Z0700"} {
		if len(text) != len(layout) && !strings.Contains(text, "T") {
			continue
		}
		if at, err := time.ParseInLocation(layout, text, t.zone); err == nil && at.Year() >= 1900 && at.Year() < 2100 {
			return at, nil
		}
	}
	if m := unixPattern.FindStringSubmatch(text); m != nil {
		return t.parseUnix(m[1], m[2])
	}
	text = strings.Join(strings.Fields(text), " ")
	if m := datePattern.FindStringSubmatch(strings.ToUpper(text)); m != nil {
		return t.parseNumeric(m[1], m[2], m[3], m[4])
	}
	return t.parseWords(text)
}

// DependsOnZone reports whether text is a time that names no zone of its own.
func (t *Times) DependsOnZone(text string) bool {
	east, west := *t, *t
	east.zone, west.zone = time.FixedZone("", 3600), time.FixedZone("", -3600)
	a, _ := east.Parse(text)
	b, _ := west.Parse(text)
	return !a.Equal(b)
}

// parseUnix takes a number below 10^11 as seconds: as milliseconds it would be before March 1973.
func (t *Times) parseUnix(whole, fraction string) (time.Time, error) {
	n, _ := strconv.ParseInt(whole, 10, 64)
	if n > 30_000 && n < 60_000 && !t.sawUnix {
		return time.Time{}, errors.New("looks like a spreadsheet's day number; format the column as a date, and save it again")
	}
	t.sawUnix = t.sawUnix || n < 1e6
	if n >= 1e11 || n <= -1e11 {
		return time.UnixMilli(n), nil
	}
	return time.Unix(n, int64(nanoseconds(fraction))), nil
}

func (t *Times) parseNumeric(first, second, third, clock string) (time.Time, error) {
	a, b, c := number(first), number(second), number(third)
	switch {
	case len(first) == 4 && len(third) <= 2:
		return t.at(a, b, c, clock)
	case len(first) > 2 || len(third) == 3:
		return time.Time{}, errNoTime
	case len(third) <= 2 && !t.told:
		return time.Time{}, errors.New("has a short year, so its order is unclear; give --date-order dmy, mdy or ymd")
	case len(third) <= 2 && t.order == YearFirst:
		return t.at(fullYear(a), b, c, clock)
	case len(third) <= 2:
		c = fullYear(c)
	}
	dayFirst, dayErr := t.at(c, b, a, clock)
	monthFirst, monthErr := t.at(c, a, b, clock)
	if t.order == "" {
		switch {
		case a == b || (dayErr != nil && monthErr != nil):
			return dayFirst, dayErr
		case dayErr == nil && monthErr == nil:
			return time.Time{}, ErrDateOrder
		case dayErr == nil:
			t.order = DayFirst
		default:
			t.order = MonthFirst
		}
	}
	switch {
	case t.order == DayFirst && dayErr == nil:
		return dayFirst, nil
	case t.order == MonthFirst && monthErr == nil:
		return monthFirst, nil
	case dayErr != nil && monthErr != nil:
		return time.Time{}, dayErr
	default:
		return time.Time{}, fmt.Errorf("is not in the order %s, which the file's other dates or --date-order gave", t.order)
	}
}

// parseWords reads dates that name their month in English.
func (t *Times) parseWords(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC1123Z, time.RubyDate, "Mon, 2 Jan 2006 15:04:05 GMT"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	words := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(words) > 0 && strings.Count(words[0], "-") == 2 {
		words = append(strings.Split(words[0], "-"), words[1:]...)
	}
	for _, layout := range []string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"} {
		if day, err := time.Parse(layout, strings.Join(words[:min(3, len(words))], " ")); err == nil {
			return t.at(day.Year(), int(day.Month()), day.Day(), strings.ToUpper(strings.Join(words[3:], " ")))
		}
	}
	return time.Time{}, errNoTime
}

func (t *Times) at(year, month, day int, clock string) (time.Time, error) {
	if date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC); int(date.Month()) != month || date.Day() != day {
		return time.Time{}, errors.New("is not a day of the calendar")
	}
	m := clockPattern.FindStringSubmatch(cmp.Or(clock, "00:00"))
	if m == nil {
		return time.Time{}, errNoTime
	}
	hour, minute, second, half, zone := number(m[1]), number(m[2]), number(m[3]), m[5], t.zone
	if hour > 23 || minute > 59 || second > 60 || (half != "" && hour > 12) || number(m[8]) > 23 || number(m[9]) > 59 {
		return time.Time{}, errors.New("is not a time of day")
	}
	if half != "" {
		hour = hour%12 + 12*count(half == "PM")
	}
	if m[6] != "" || m[7] != "" {
		zone = time.FixedZone("", number(m[7]+"1")*(number(m[8])*3600+number(m[9])*60))
	}
	return time.Date(year, time.Month(month), day, hour, minute, second, nanoseconds(m[4]), zone), nil
}

// IsDate reports whether text is a time under any order of day, month and year.
func IsDate(text string) bool {
	return slices.ContainsFunc([]DateOrder{DayFirst, MonthFirst, YearFirst}, func(order DateOrder) bool {
		_, err := NewTimes(time.UTC, order).Parse(text)
		return err == nil && !versionPattern.MatchString(text)
	})
}

// looksLikeTime tells a time from a weight or a label.
func looksLikeTime(text string) bool {
	at, err := NewTimes(time.UTC, "").Parse(text)
	return errors.Is(err, ErrDateOrder) || (err == nil && at.Year() > 1972)
}

func fullYear(short int) int { return 1900 + short + 100*count(short < 69) }

func nanoseconds(fraction string) int { return number((fraction + "000000000")[:9]) }

// number reads digits that a pattern has matched. It returns zero for an empty match.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
