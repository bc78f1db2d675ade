"""What users publish, feed back and record, in SQLite or PostgreSQL."""
