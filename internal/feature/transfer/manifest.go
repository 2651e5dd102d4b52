package transfer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
)

// An export is a folder with a CSV file for each table, and a manifest that is written last.
const (
	manifestName = "feedline-export.json"
	// userManifestName is the manifest of one user's export. Its name differs so that no release restores the folder.
	userManifestName = "feedline-user-export.json"
	// archiveVersion rises once with each release that changes the format, so that an earlier release
	// refuses the export with a clear message. Every earlier version must still be restored.
	archiveVersion = 3
	// maxArchiveRow has room for a post at every limit.
	maxArchiveRow = 4 << 20
)

// Manifest describes an export.
type Manifest struct {
	Version        int              `json:"version"`
	ExportedAt     string           `json:"exportedAt"`
	PasswordHashes bool             `json:"passwordHashes"`
	LastID         social.ID        `json:"lastId,omitempty"`
	User           string           `json:"user,omitempty"` // whose data it is, unless it is everyone's
	Rows           map[string]int64 `json:"rows"`           // by file
}

// Contents lists what the export holds, for a summary.
func (m Manifest) Contents() string {
	var parts []string
	for _, noun := range []string{"user", "topic", "follow", "post", "like", "repost", "mute", "block", "group", "bookmark"} {
		parts = append(parts, counted(m.Rows[noun+"s.csv"], noun))
	}
	return strings.Join(parts, ", ")
}

// ReadManifest reads the description of the export in dir.
func ReadManifest(dir string) (Manifest, error) {
	var manifest Manifest
	path := filepath.Join(dir, manifestName)
	text, err := os.ReadFile(path)
	switch {
	case err != nil && isUserExport(dir):
		return manifest, fmt.Errorf("%s holds one user's data, from export --user; import all needs an export of everything", dir)
	case errors.Is(err, fs.ErrNotExist):
		return manifest, fmt.Errorf("%s has no %s, so it is not a finished export; other files load one at a time, as in: feedline import users FILE", dir, manifestName)
	case err != nil:
		return manifest, err
	case json.Unmarshal(text, &manifest) != nil || manifest.Version < 1 || len(manifest.Rows) == 0 || manifest.LastID > social.MaxID:
		return manifest, fmt.Errorf("%s is damaged; export again", path)
	case manifest.Version > archiveVersion:
		return manifest, fmt.Errorf("%s is an export of version %d, and this program reads up to %d; upgrade it", dir, manifest.Version, archiveVersion)
	default:
		return manifest, nil
	}
}

// IsPartOfExport reports whether path is a file of an export. Its ids are Feedline's own, so an
// import of it alone would take them for external ids and make new users.
func IsPartOfExport(path string) bool {
	manifest, _ := ReadManifest(filepath.Dir(path))
	_, listed := manifest.Rows[filepath.Base(path)]
	return listed || (isUserExport(filepath.Dir(path)) && bulk.HoldsUserData(strings.TrimSuffix(filepath.Base(path), ".csv")))
}

func isUserExport(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, userManifestName))
	return err == nil
}
