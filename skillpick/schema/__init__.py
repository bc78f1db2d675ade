"""JSON Schema: the platforms' dialects, validation, the repair of values, and differences between schemas."""
