"""From a page to its facts, and whose they are. Each result is computed once a page and shared by every reader."""
