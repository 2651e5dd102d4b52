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
	metadata, err := readMetadata(i.value(row, "metadata"))
	u.Metadata, errs = metadata, append(errs, err, checkMetadata(metadata))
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
	t.Details, err = i.readDetails(row)
	err = cmp.Or(readID("id", i.value(row, "id"), &t.ExternalID), err)
	return t, err
}

func (i *Import) groupRow(row datedRow) (_ bulk.ImportRow, err error) {
	g := bulk.ImportedGroup{Line: row.Line, CreatedAt: row.createdAt}
	g.Details, err = i.readDetails(row)
	if plainValue(i.value(row, "private")) == "" {
		err = social.BadInput("private", "private must be true or false; a group is never taken to be public")
	}
	err = cmp.Or(readID("id", i.value(row, "id"), &g.ExternalID), err,
		i.readSwitch(row, "private", &g.IsPrivate), i.readSwitch(row, "only_admins_post", &g.OnlyAdminsPost))
	return g, err
}

func (i *Import) readDetails(row datedRow) (details social.Details, err error) {
	details.Name = unlessBlank(i.value(row, "name"))
	if description := i.value(row, "description"); description != "" {
		details.Description = &description
	}
	if url := withoutNull(i.value(row, "image_url")); url != "" {
		details.ImageURL = &url
	}
	details.Metadata, err = readMetadata(i.value(row, "metadata"))
	return details, cmp.Or(err, details.Check())
}

func (i *Import) pairRow(row datedRow) (_ bulk.ImportRow, err error) {
	p, columns := bulk.ImportedPair{Line: row.Line, CreatedAt: row.createdAt, TargetKind: i.targetKind}, i.kind.format.Columns
	if len(i.kind.targets) > 1 {
		p.TargetKind, err = readKind(columns[2].Name, row.Values[2], i.kind.targets, i.targetKind)
	}
	err = cmp.Or(err, i.readReaction(row, &p.Reaction), i.readRole(row, &p.IsAdmin), i.readFollowOptions(row, &p.Options))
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

// readReaction sets the text that is stored for a like's reaction. It does nothing in any other kind of file.
func (i *Import) readReaction(row datedRow, stored *string) error {
	if i.kind.format.Index("reaction") < 0 {
		return nil
	}
	name, names := i.value(row, "reaction"), i.reactions.Names
	if !slices.Contains(names, name) {
		if n := slices.IndexFunc(names, func(taken string) bool { return strings.EqualFold(taken, name) }); n >= 0 {
			name = names[n]
		} else if isEmptyOrNull(name) {
			name = names[0]
		}
	}
	*stored = i.reactions.Stored(name)
	return i.reactions.Check(name)
}

// readRole sets whether a member is an admin, which either of two columns can say.
func (i *Import) readRole(row datedRow, isAdmin *bool) error {
	switch role := i.value(row, "role"); plainValue(role) {
	case "admin", "administrator", "owner":
		*isAdmin = true
		return nil
	case "", "member":
		return i.readSwitch(row, "admin", isAdmin)
	default:
		return social.BadInput("role", "role must be member, admin or owner, not %.40q", role)
	}
}

// usualTargetKind returns the kind of what a pair or a comment names, for rows that do not say.
func (i *Import) usualTargetKind() social.Kind {
	switch kinds := i.kind.targets; {
	case kinds == nil:
		return cmp.Or(i.options.SubjectKind, kindNamedIn(i.reader.Source("subject"), social.SubjectKinds()), bulk.AnySubject)
	case len(kinds) == 1:
		return kinds[0]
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

// readFollowOptions leaves options nil if the row has those of a new follow.
func (i *Import) readFollowOptions(row datedRow, options **social.FollowOptions) error {
	if i.options.Kind != Follows {
		return nil
	}
	var edit social.FollowOptionsEdit
	read := func(column string, flag **bool) error { return readFlag(column, i.value(row, column), flag) }
	err := cmp.Or(read("show_posts", &edit.Posts), read("show_comments", &edit.Comments), read("show_reposts", &edit.Reposts), read("notify", &edit.Notify))
	if given := edit.ApplyTo(social.DefaultFollowOptions()); given != social.DefaultFollowOptions() {
		*options = &given
	}
	return err
}

// readSwitch is readFlag for a column in which no value means false.
func (i *Import) readSwitch(row datedRow, column string, on *bool) error {
	var flag *bool
	err := readFlag(column, i.value(row, column), &flag)
	*on = flag != nil && *flag
	return err
}

// isEmptyOrNull is for columns of words, in which "None" may be a choice and not a missing value.
func isEmptyOrNull(text string) bool { return text == "" || strings.EqualFold(text, "null") }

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
