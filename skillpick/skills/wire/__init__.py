"""A request to a model's API, as the proxy and the adapters read it."""
