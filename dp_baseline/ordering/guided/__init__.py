"""A relaxed DP on some of the nodes, its best prices, and the passes that it guides."""
