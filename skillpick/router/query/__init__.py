"""Query understanding: the language, clauses, passages, earlier turns and skill names of a request."""
