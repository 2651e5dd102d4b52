package db

// A role or a database may come with time-outs that suit requests. Migrations, imports, exports and
// checks take as long as the data is large, so they turn those off. The statements go through
// pg_settings because SET would refuse transaction_timeout before PostgreSQL 17.
const (
	// NoTimeoutsInTransactionSQL turns the time-outs off until the transaction ends.
	NoTimeoutsInTransactionSQL = `SELECT set_config(name, '0', true) ` + activeTimeoutsSQL
	// NoTimeoutsInSessionSQL turns them off for good. It is for a connection that is closed afterwards.
	NoTimeoutsInSessionSQL = `SELECT set_config(name, '0', false) ` + activeTimeoutsSQL

	activeTimeoutsSQL = `FROM pg_settings WHERE setting <> '0' AND name IN (
		'statement_timeout', 'lock_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout', 'idle_session_timeout')`
)
