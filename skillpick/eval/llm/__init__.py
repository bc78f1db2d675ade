"""A chat model calls the offered tools, and its calls are scored."""
