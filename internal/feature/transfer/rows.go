package transfer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
)

var errSelfPair = errors.New("both ends are the same user")

// value returns a row's text in a column, or nothing if this kind of file has no such column.
func (i *Import) value(row datedRow, column string) string {
	if c := i.kind.format.Index(column); c >= 0 {
		return row.Values[c]
	}
	return ""
}

func (i *Import) userRow(row datedRow) (bulk.ImportRow, error) {
	u := bulk.ImportedUser{
		Line: row.Line, Handle: i.value(row, "handle"), Name: unlessBlank(i.value(row, "name")),
		AvatarURL: withoutNull(i.value(row, "avatar_url")), Bio: i.value(row, "bio"), CreatedAt: row.createdAt,
	}
	errs := []error{readID("id", i.value(row, "id"), &u.ExternalID), readFlag("private", i.value(row, "private"), &u.IsPrivate)}
	if u.Handle != "" {
		errs = append(errs, social.CheckStoredHandle(u.Handle))
	}
	if u.AvatarURL != "" {
		errs = append(errs, social.CheckURL("avatar_url", u.AvatarURL))
	}
	return u, cmp.Or(cmp.Or(errs...), social.CheckText("name", u.Name, social.MaxName), social.CheckText("bio", u.Bio, social.MaxBio))
}

func (i *Import) topicRow(row datedRow) (_ bulk.ImportRow, err error) {
	t := bulk.ImportedTopic{Line: row.Line, CreatedAt: row.createdAt}
	t.Name = unlessBlank(i.value(row, "name"))
	if description := i.value(row, "description"); description != "" {
		t.Description = &description
	}
	if url := withoutNull(i.value(row, "image_url")); url != "" {
		t.ImageURL = &url
	}
	t.Metadata, err = readMetadata(i.value(row, "metadata"))
	err = cmp.Or(readID("id", i.value(row, "id"), &t.ExternalID), err, t.Check())
	return t, err
}

func (i *Import) pairRow(row datedRow) (_ bulk.ImportRow, err error) {
	p, columns := bulk.ImportedPair{Line: row.Line, CreatedAt: row.createdAt, TargetKind: i.targetKind}, i.kind.format.Columns
	if len(i.kind.targets) > 1 {
		p.TargetKind, err = readKind(columns[2].Name, row.Values[2], i.kind.targets, i.targetKind)
	}
	switch err := cmp.Or(readID(columns[0].Name, row.Values[0], &p.User), readID(columns[1].Name, row.Values[1], &p.Target), err); {
	case err != nil:
		return nil, err
	case p.TargetKind != social.KindUser && i.reader.Undirected():
		return nil, social.BadInput(columns[1].Name, "the file is undirected, so both ends must be users")
	case p.TargetKind == social.KindUser && p.User == p.Target:
		return nil, errSelfPair
	default:
		return p, nil
	}
}

// usualTargetKind returns the kind of what a pair or a comment names, for rows that do not say.
func (i *Import) usualTargetKind() social.Kind {
	switch kinds := i.kind.targets; {
	case kinds == nil:
		return cmp.Or(i.options.SubjectKind, kindNamedIn(i.reader.Source("subject"), social.SubjectKinds()), bulk.AnySubject)
	case slices.Contains(kinds, social.KindUser):
		return cmp.Or(i.options.TargetKind, kindNamedIn(i.reader.Source("followee"), kinds), social.KindUser)
	default:
		return cmp.Or(i.options.TargetKind, kindNamedIn(i.reader.Source("post"), kinds), bulk.AnyPost)
	}
}

func readKind(column, text string, allowed []social.Kind, usual social.Kind) (social.Kind, error) {
	if withoutNull(text) == "" {
		return usual, nil
	}
	if kind := kindNamedIn(text, allowed); kind != "" {
		return kind, nil
	}
	return "", social.BadInput(column, "%s must be %s, not %.40q", column, anyOf(allowed), text)
}

// anyOf words some kinds for a message: "blog or question".
func anyOf(kinds []social.Kind) string {
	words := collect.Map(kinds, func(kind social.Kind) string { return string(kind) })
	return strings.Join(words, " or ")
}

// kindNamedIn reads "Blog", "questions" or "question_id", and gives nothing for any other word.
func kindNamedIn(name string, kinds []social.Kind) social.Kind {
	for _, kind := range kinds {
		if strings.HasPrefix(strings.ToLower(name), string(kind)) {
			return kind
		}
	}
	return ""
}

// readFlag leaves flag nil for an empty value.
func readFlag(column, text string, flag **bool) error {
	switch plainValue(text) {
	case "":
	case "true":
		*flag = new(true)
	case "false":
		*flag = new(false)
	default:
		return social.BadInput(column, "%s must be true or false, yes or no, or 1 or 0, not %.40q", column, text)
	}
	return nil
}

func unlessBlank(text string) string {
	if social.IsBlank(text) {
		return ""
	}
	return text
}

// withoutNull empties the words that tools write for no value. It is for columns where they cannot be data.
func withoutNull(text string) string {
	switch text {
	case "NULL", "null", "None", "NA", "N/A", "NaN", "NaT", "0000-00-00 00:00:00":
		return ""
	default:
		return text
	}
}
