"""The costs of many points at once, on which most searches rest."""
