"""From a request to a Route: parse the query, retrieve and rerank skills, calibrate, and choose what to offer."""
