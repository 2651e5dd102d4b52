package social

import (
	"crypto/rand"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// CheckHandle applies the rules for a handle that a user chooses. They keep a handle from passing for another by
// means of invisible characters, or of letters from a different alphabet that look the same.
func CheckHandle(handle string) error {
	if err := CheckStoredHandle(handle); err != nil {
		return err
	}
	for _, r := range handle {
		if isInvisible(r) {
			return BadInput("handle", "handle holds the invisible character %U; remove it", r)
		}
	}
	plain := norm.NFKC.String(handle) // so that a styled letter counts as the letter
	if !strings.ContainsFunc(plain, func(r rune) bool { return unicode.In(r, unicode.L, unicode.Nd) }) {
		return BadInput("handle", "handle needs a letter or a digit")
	}
	for word := range strings.FieldsFuncSeq(plain, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) }) {
		if scripts := lookalikeScripts(word); len(scripts) > 1 {
			return BadInput("handle", "handle mixes %s letters in %q; use one alphabet, or put _ between them", strings.Join(scripts, " and "), word)
		}
	}
	return nil
}

func lookalikeScripts(word string) (used []string) {
	for _, name := range []string{"Latin", "Cyrillic", "Greek"} {
		if strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Scripts[name], r) }) {
			used = append(used, name)
		}
	}
	return used
}

// CheckStoredHandle applies the rule for every handle, including one that the application gives. A handle may hold
// letters, marks and digits of any script, underscores, dots and hyphens.
func CheckStoredHandle(handle string) error {
	if handle == "" {
		return blankError("handle")
	}
	if err := CheckText("handle", handle, MaxHandle); err != nil {
		return err
	}
	for _, r := range handle {
		if !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !strings.ContainsRune("_.-", r) {
			return BadInput("handle", "handle may hold only letters, digits, _ . and -, not %q", r)
		}
	}
	return nil
}

// HandleKey returns the form in which handles are compared. It drops the spaces, formatting characters and leading
// @ that typing or pasting may add. It normalises twice, because case folding can undo NFKC.
func HandleKey(handle string) string {
	handle = strings.TrimFunc(handle, func(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Cf) })
	handle = strings.TrimPrefix(strings.TrimPrefix(handle, "@"), "＠")
	return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(handle)))
}

// GenerateHandle makes a handle that reveals nothing about its user.
func GenerateHandle() string { return "user-" + strings.ToLower(rand.Text()[:12]) }
