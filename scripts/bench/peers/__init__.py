"""skillpick beside other routers. Their environments import this package too, so this file imports nothing."""
