"""The DP over (visited set, last node), layer by layer, pruned by bounds."""
