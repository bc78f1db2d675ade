"""Reading older dialects of JSON Schema, and writing those that platforms accept. No schema is changed in place."""
