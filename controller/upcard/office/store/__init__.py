"""The office's database, the same in SQLite and in PostgreSQL."""
