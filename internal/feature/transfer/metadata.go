package transfer

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
)

// numberSuffix follows a column's name in --metadata to store its values as JSON numbers.
const numberSuffix = ":number"

// readMetadata returns a JSON object as the API would store it.
func readMetadata(text string) (string, error) {
	if withoutNull(text) == "" {
		return "", nil
	}
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) != nil || text[0] != '{' {
		return "", social.BadInput("metadata", "metadata must be a JSON object, not %.40q", text)
	}
	return compact.String(), nil
}

// checkMetadata applies the API's limit, which is the same for the metadata of every kind of object.
func checkMetadata(metadata string) error { return social.Details{Metadata: metadata}.Check() }

// addToMetadata returns a row's metadata with a key for each of the columns that --metadata names.
// An empty value adds no key.
func addToMetadata(metadata string, columns []string, fields []tabular.Field) (string, error) {
	object, err := readMetadata(metadata)
	if err != nil {
		return "", err
	}
	for _, column := range columns {
		name, isNumber := strings.CutSuffix(column, numberSuffix)
		field := fieldByKey(fields, tabular.NameKey(name))
		value := field.JSON
		switch {
		case field.Text == "", isNumber && withoutNull(field.Text) == "":
			continue
		case gjson.Get(object, gjson.Escape(name)).Exists():
			return "", social.BadInput(name, "the row's metadata already has the key %q", name)
		case isNumber:
			if value = strings.TrimSpace(field.Text); !gjson.Valid(value) || gjson.Parse(value).Type != gjson.Number {
				return "", social.BadInput(name, "%.40q is not a number", field.Text)
			}
		case value == "":
			value = jsonString(field.Text)
		}
		if len(object) > len("{}") {
			object = strings.TrimSuffix(object, "}") + ","
		} else {
			object = "{"
		}
		object += jsonString(name) + ":" + value + "}"
	}
	return object, nil
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text) // A string always encodes.
	return string(encoded)
}
