"""The OpenAI-compatible proxy: a request goes on to the upstream with only the tools that its conversation needs."""
