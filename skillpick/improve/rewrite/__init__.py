"""A chat model rewords the worst skills, and cases that it never saw decide what is kept."""
