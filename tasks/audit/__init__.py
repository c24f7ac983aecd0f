"""A brief on one site: crawl, dump, findings, reviews, then the gate, which alone writes the file."""
