package tabular

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// isJSON reports whether the first line that is no comment starts a JSON object or a list of them,
// or the last is an object.
func isJSON(head []line) bool {
	if last := head[len(head)-1].text; strings.Contains(last, `":`) && gjson.Valid(last) && gjson.Parse(last).IsObject() {
		return true
	}
	i := slices.IndexFunc(head, func(l line) bool { return !l.isBlank() && !l.isComment() })
	if i < 0 {
		return false
	}
	text := strings.Join(strings.Fields(head[i].text), "")
	return text == "{" || text == "[" || strings.HasPrefix(strings.TrimPrefix(text, "["), `{"`)
}

// jsonLines reads one object a line.
type jsonLines struct {
	*Reader
	in      *lines
	columns map[string]int // by NameKey
}

func (r *Reader) startJSON(in *lines, head []line, kind string) error {
	var keys []string
	for _, l := range head {
		if object, ok := parseObject(l.text); ok {
			for key, value := range object.ForEach {
				if _, ok := scalar(value); (ok || r.format.takesAnyJSON(key.Str)) && !slices.ContainsFunc(keys, func(k string) bool { return NameKey(k) == NameKey(key.Str) }) {
					keys = append(keys, key.Str)
				}
			}
		}
	}
	l := layout{names: keys, mapping: r.format.mapColumns(keys)}
	if len(keys) == 0 || slices.ContainsFunc(head, func(l line) bool { return strings.TrimSpace(l.text) == "[" || l.text == "{" }) {
		return errors.New("the file is JSON, but its rows are not flat objects in an array or one on each line; " +
			"jq can pick them out, as in: jq -c '.data[]'")
	}
	if r.format.Edges && r.format.Undirected && len(r.format.missing(l.mapping)) > 0 {
		r.format.mapEitherWay(&l)
	}
	if err := r.format.checkMapping(keys, l.mapping); err != nil {
		return err
	}
	r.setMapping(kind, keys, l.mapping)
	r.read = (&jsonLines{r, in, r.columnsByKey(keys)}).readRow
	return nil
}

// takesAnyJSON reports whether a key is that of a column which may hold a list, an object or a boolean.
func (f Format) takesAnyJSON(key string) bool {
	return slices.ContainsFunc(f.Columns, func(c Column) bool {
		return c.AnyJSON && (c.IsCalled(key) || NameKey(f.Chosen[c.Name]) == NameKey(key))
	})
}

// columnsByKey also knows the names of optional columns that the first lines happen to lack.
func (r *Reader) columnsByKey(keys []string) map[string]int {
	columns := map[string]int{}
	for c, column := range r.format.Columns {
		if _, chosen := r.format.Chosen[column.Name]; r.sources[c] == "" && !chosen {
			for _, name := range column.names() {
				columns[name] = c
			}
		}
	}
	for _, key := range keys {
		if c := slices.Index(r.sources, key); c >= 0 {
			columns[NameKey(key)] = c
		}
	}
	return columns
}

func parseObject(text string) (gjson.Result, bool) {
	text = trim(text)
	return gjson.Parse(text), strings.HasPrefix(text, "{") && gjson.Valid(text)
}

func (j *jsonLines) readRow() (int, error) {
	l, err := j.in.next()
	for err == nil && (l.isBlank() || l.isComment()) {
		l, err = j.in.next()
	}
	if err != nil {
		return 0, err
	}
	object, ok := parseObject(l.text)
	if !ok {
		return l.number, &RowError{Line: l.number, Cause: "the line is not one whole JSON object"}
	}
	present := make([]bool, len(j.values))
	for key, value := range object.ForEach {
		field := jsonField(key.Str, value)
		j.sawColumn(field.Key)
		c, used := j.columns[field.Key]
		if used {
			field.Column = j.format.Columns[c].Name
		}
		if j.rowFields = append(j.rowFields, field); !used {
			continue
		}
		if j.values[c], present[c] = scalar(value); !present[c] && j.format.Columns[c].AnyJSON {
			j.values[c], present[c] = value.Raw, true
		} else if !present[c] {
			return l.number, &RowError{l.number, j.Label(j.format.Columns[c].Name), "the value must be a string or a number"}
		}
	}
	for c, column := range j.format.Columns {
		if column.Required && !column.MayBeAbsent && !present[c] {
			return l.number, &RowError{l.number, j.Label(column.Name), "it is missing"}
		}
	}
	return l.number, nil
}

func jsonField(name string, value gjson.Result) Field {
	field := Field{Name: name, Key: NameKey(name)}
	text, isScalar := scalar(value)
	if field.Text = text; !isScalar || value.Type == gjson.Number {
		field.Text, field.JSON = value.Raw, value.Raw
	}
	return field
}

// scalar returns the text of a string, a number or a null, also inside the wrappers of MongoDB's Extended JSON.
func scalar(value gjson.Result) (string, bool) {
	if value.Type == gjson.Number {
		return value.Raw, true // a float64 would round a long id
	}
	if !value.IsObject() {
		return value.Str, value.Type == gjson.String || value.Type == gjson.Null
	}
	for key, inner := range value.ForEach {
		switch key.Str {
		case "$oid", "$uuid", "$numberInt", "$numberLong", "$numberDouble":
			return inner.Str, inner.Type == gjson.String
		case "$date":
			if inner.IsObject() {
				inner = inner.Get("$numberLong")
			}
			if ms, err := strconv.ParseInt(inner.String(), 10, 64); err == nil {
				return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano), true
			}
			return inner.Str, inner.Type == gjson.String
		}
	}
	return "", false
}
