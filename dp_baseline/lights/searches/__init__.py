"""The searches that take turns on one large part."""
