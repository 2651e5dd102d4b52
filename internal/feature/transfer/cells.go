package transfer

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/feedline/feedline/internal/social"
)

// cell is the format of one column of an export. It writes a database value as a CSV field, with quotes
// if it needs them, and reads such a field back.
type cell struct {
	write func(value any) string
	read  func(text string) (any, error)
}

// optional writes NULL as an empty field.
func optional(c cell) cell {
	return cell{
		write: func(value any) string {
			if value == nil {
				return ""
			}
			return c.write(value)
		},
		read: func(text string) (any, error) {
			if text == "" {
				return nil, nil
			}
			return c.read(text)
		},
	}
}

// quoteText puts an apostrophe before text that a spreadsheet would run as a formula, which makes it
// show as text. Text that starts with an apostrophe gets another, so that reading drops just one.
// The quotes keep a spreadsheet that splits at semicolons or tabs from finding a formula further in.
func quoteText(text string) string {
	start := strings.TrimLeftFunc(text, unicode.IsSpace)
	if strings.IndexAny(text, "'\t\r\n") == 0 || strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
		text = "'" + text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

func unquoteText(text string) (any, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("it contains a NUL character")
	}
	return strings.TrimPrefix(text, "'"), nil
}

// plainText is for a column that is never NULL.
func plainText() cell {
	return cell{func(value any) string { return quoteText(value.(string)) }, unquoteText}
}

// textCell writes empty text as a lone apostrophe, to tell it from NULL.
func textCell() cell {
	return cell{func(value any) string {
		if value == "" {
			return "'"
		}
		return quoteText(value.(string))
	}, unquoteText}
}

func objectCell() cell {
	return cell{plainText().write, func(text string) (any, error) {
		text = strings.TrimPrefix(text, "'")
		if !json.Valid([]byte(text)) || !strings.HasPrefix(strings.TrimSpace(text), "{") {
			return nil, errors.New("it is not a JSON object")
		}
		return text, nil
	}}
}

func listCell() cell {
	return cell{func(value any) string {
		list, _ := json.Marshal(value) // strings and ids always encode
		return quoteText(string(list))
	}, func(text string) (any, error) {
		var list []string
		if json.Unmarshal([]byte(text), &list) != nil || list == nil {
			return nil, errors.New("it is not a JSON list of strings")
		}
		return list, nil
	}}
}

func idsCell() cell {
	return cell{listCell().write, func(text string) (any, error) {
		var ids []int64
		if json.Unmarshal([]byte(text), &ids) != nil || len(ids) == 0 {
			return nil, errors.New("it is not a JSON list of Feedline's ids; leave it empty for none")
		}
		return ids, nil
	}}
}

func idCell() cell {
	return cell{func(value any) string { return strconv.FormatInt(value.(int64), 10) }, func(text string) (any, error) {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil || id < 1 || social.ID(id) > social.MaxID {
			return nil, fmt.Errorf("%.40q is not one of Feedline's ids", text)
		}
		return id, nil
	}}
}

const timeLayout = "2006-01-02T15:04:05.000Z"

func timeCell() cell {
	return cell{func(value any) string { return social.Millis(value.(int64)).Time().Format(timeLayout) }, func(text string) (any, error) {
		at, err := time.Parse(time.RFC3339, text)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a time in RFC 3339", text)
		}
		return at.UnixMilli(), nil
	}}
}

// wordCell is for a column that holds one of a few words.
func wordCell[Word ~string](allowed ...Word) cell {
	return cell{func(value any) string { return value.(string) }, func(text string) (any, error) {
		if !slices.Contains(allowed, Word(text)) {
			return nil, fmt.Errorf("%.40q is not one of %s", text, allowed)
		}
		return text, nil
	}}
}

func flagCell() cell {
	return cell{func(value any) string { return strconv.FormatBool(value.(bool)) }, func(text string) (any, error) {
		flag, err := strconv.ParseBool(text)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not true or false", text)
		}
		return flag, nil
	}}
}

func hashCell() cell {
	return cell{func(value any) string { return hex.EncodeToString(value.([]byte)) }, func(text string) (any, error) {
		return hex.DecodeString(text)
	}}
}

func numberCell() cell {
	return cell{func(value any) string { return fmt.Sprint(value) }, func(text string) (any, error) {
		n, err := strconv.ParseUint(text, 10, 63)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a whole number", text)
		}
		return int64(n), nil
	}}
}

func uuidCell() cell {
	return cell{func(value any) string { return fmt.Sprintf("%x", value) }, func(text string) (any, error) {
		id, err := hex.DecodeString(text)
		if err != nil || len(id) != 16 {
			return nil, fmt.Errorf("%.40q is not 32 hexadecimal digits", text)
		}
		return [16]byte(id), nil
	}}
}
