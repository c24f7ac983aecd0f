"""Comparing names and places. Each stage sets its own thresholds on these comparisons."""
