package transfer

// ExportedColumns returns, by table, the columns that an export holds or works out as it is read.
func ExportedColumns() map[string][]string {
	columns := map[string][]string{}
	for _, table := range archiveTables(true) {
		columns[table.name] = append(table.columns(), table.derived...)
	}
	return columns
}
