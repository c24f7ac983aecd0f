"""What Prefect runs: the stages, the audit and the index."""
