"""Reruns the experiments behind the docs, and rewrites their figures."""
