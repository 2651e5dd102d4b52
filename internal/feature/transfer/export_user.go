package transfer

import (
	"archive/zip"
	"context"
	"io"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Downloads gives users their own data, and services anyone's.
type Downloads struct {
	Store  *postgres.Store
	Policy social.Policy
}

// WriteZip writes the export of one user to w. It writes nothing if it refuses the caller. After any
// other error the zip lacks its directory, so that no program takes it for a whole one.
func (d Downloads) WriteZip(ctx context.Context, caller social.Caller, user social.Reference, w io.Writer) error {
	archive := zip.NewWriter(w)
	writeFile := func(name string, fill func(io.Writer) error) error {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now().UTC()})
		if err != nil {
			return err
		}
		return fill(file)
	}
	err := bulk.WithSnapshot(ctx, d.Store, func(snapshot *bulk.Snapshot) error {
		id, err := snapshot.FindUser(ctx, user.ID, user.ExternalID)
		switch {
		case err != nil:
			return err
		case !caller.Service && id != caller.UserID: // This comes first, so that a user cannot learn who exists.
			return social.Errorf(social.CodeForbidden, "a user can export only their own data")
		case id == 0:
			return social.NotFound(social.KindUser)
		}
		const anyOtherUser social.ID = -1
		scope := bulk.Scope{User: id, ShowsUserIDs: d.Policy.ShowsExternalID(caller, anyOtherUser)}
		_, err = export{snapshot: snapshot, scope: scope, writeFile: writeFile, console: NewConsole(io.Discard)}.run(ctx)
		return err
	})
	if err != nil {
		return err
	}
	return archive.Close()
}

// userTables lists the files of one user's export.
func userTables() (files []archiveTable) {
	for _, table := range archiveTables(false) {
		if table.name == tables.Complaints.Table {
			table.fields = ownComplaintFields()
		}
		if bulk.HoldsUserData(table.name) {
			table.fields = userFields(table.fields)
			files = append(files, table)
		}
	}
	return files
}

// ownComplaintFields name the target in place of the report, whose id would tell a reporter whether someone came before them.
func ownComplaintFields() []archiveField {
	return []archiveField{
		field("reporter_id", idCell()),
		field("target_id", idCell()).naming(social.ReportableKinds()...),
		field("target_kind", wordCell(social.ReportableKinds()...)),
		field("reason", plainText()),
		field("created_at", timeCell()).storedAs("created_ms"),
	}
}

// userFields leaves out the fields about others, and puts post_external_id after post_id, and so on.
func userFields(all []archiveField) (fields []archiveField) {
	for _, f := range all {
		if f.aboutOthers {
			continue
		}
		fields = append(fields, f)
		if f.names == nil {
			continue
		}
		external := archiveField{column: f.column, externalIDOf: f.names}
		if stem, isList := strings.CutSuffix(f.header, "ids"); isList {
			external.header, external.cell = stem+"external_ids", optional(listCell())
		} else {
			external.header, external.cell = strings.TrimSuffix(f.header, "id")+"external_id", optional(textCell())
		}
		fields = append(fields, external)
	}
	return fields
}
