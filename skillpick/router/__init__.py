"""A catalogue and an index in, a Route out."""
