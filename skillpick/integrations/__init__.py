"""Plugs the router into what people already use: coding agents and agent frameworks."""
