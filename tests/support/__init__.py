"""Badly behaved servers and proxies, all on loopback."""
