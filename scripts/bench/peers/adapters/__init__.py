"""One module a contender, with `start(job, embed) -> Answer`. Without `embed`, a peer runs the model its own way."""
