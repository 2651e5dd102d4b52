package transfer

import (
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

const (
	// fewValues is the most different values that a column of states, such as a status, is taken to have.
	fewValues = 12
	// timeSample is how many values of a column are tried as times.
	timeSample = 50
	// mostSurveyedColumns bounds the memory that a JSON file can take by having new keys in every row.
	mostSurveyedColumns = 10_000
)

// survey keeps a short account of each column that an import would drop, so that the import can
// stop if one of them turns out to matter. It has the same size for a file of any length.
type survey struct {
	kind     Kind
	format   tabular.Format
	columns  []*surveyedColumn // in the order of the file
	byKey    map[string]*surveyedColumn
	rows     int64
	hasTimes bool // whether any row has a created_at
}

// surveyedColumn is what a survey knows of one column.
type surveyedColumn struct {
	name, key string
	meaning   meaning
	rows      int64 // that have the column; JSON rows may lack it

	plain, doubtful valueSet // the values that leave a row as it seems, and those that may not
	doubtfulRows    int64
	warning         bool // whether a value is a word such as "pending" or "deleted"

	filled, times int // among the first timeSample values that are not empty

	// rivalOf is the place in the format of the column that this one could also be, or -1.
	rivalOf      int
	rivalDiffers bool
}

// valueSet holds up to fewValues different values, and knows whether there were more.
type valueSet struct {
	values []string
	more   bool
}

func (s *valueSet) add(value string) {
	if s.more || slices.Contains(s.values, value) {
		return
	}
	if s.more = len(s.values) == fewValues; !s.more {
		s.values = append(s.values, strings.Clone(value))
	}
}

func (s *survey) add(row tabular.Row, fields []tabular.Field) {
	s.rows++
	s.hasTimes = s.hasTimes || timeText(row) != ""
	for _, field := range fields {
		// The column that gives created_at is looked at too: an empty published_at marks a draft.
		if field.Column != "" && field.Column != createdAt {
			continue
		}
		if column := s.column(field); column != nil {
			column.add(strings.TrimSpace(field.Text), row)
		}
	}
}

func (s *survey) column(field tabular.Field) *surveyedColumn {
	column := s.byKey[field.Key]
	if column == nil && len(s.columns) < mostSurveyedColumns {
		column = &surveyedColumn{name: field.Name, key: field.Key, meaning: meaningOf(s.kind, field.Key), rivalOf: s.rivalOf(field.Key)}
		s.byKey[field.Key], s.columns = column, append(s.columns, column)
	}
	return column
}

// rivalOf returns the place of the column of ids that a column with this name could also be, or -1.
// Only a name that ends in "id" counts, because a column such as "user" beside "author_id" holds a name.
func (s *survey) rivalOf(key string) int {
	for c, column := range s.format.Columns {
		switch {
		case column.Key && key == s.kind.noun()+"id":
			return c
		case !column.Key && isIDColumn(s.format, c) && column.Required && strings.HasSuffix(key, "id") && column.IsCalled(key):
			return c
		}
	}
	return -1
}

func (c *surveyedColumn) add(text string, row tabular.Row) {
	c.rows++
	value := plainValue(text)
	if value == "" {
		text = ""
	}
	isWarning := isWarningWord(c.meaning.kind, value)
	c.warning = c.warning || isWarning
	if isWarning || !c.meaning.isPlain(value) {
		c.doubtfulRows++
		c.doubtful.add(text)
	} else {
		c.plain.add(text)
	}
	if text != "" && c.filled < timeSample {
		if c.filled++; isTime(c.key, text) {
			c.times++
		}
	}
	c.rivalDiffers = c.rivalDiffers || (c.rivalOf >= 0 && text != "" && text != row.Values[c.rivalOf])
}

// addMissing counts the rows that lack the column as having it empty.
func (c *surveyedColumn) addMissing(allRows int64) {
	switch {
	case c.rows >= allRows:
	case c.meaning.isPlain(""):
		c.plain.add("")
	default:
		c.doubtful.add("")
		c.doubtfulRows += allRows - c.rows
	}
}

// changesMeaning reports whether some rows may not be what they seem. Where the column's name says
// nothing, that takes a warning word among a few values, since free text can hold any word.
func (c *surveyedColumn) changesMeaning() bool {
	if c.meaning.test == anyValue {
		return c.warning && !c.plain.more
	}
	return c.doubtfulRows > 0
}

func (c *surveyedColumn) holdsTimes() bool { return 2*c.times > c.filled }
