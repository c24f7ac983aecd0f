"""Files written whole, locks and SQLite, shared safely between processes."""
