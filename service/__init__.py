"""What `siteproof serve` runs: a Prefect server, a runner for the deployments, the jobs API and the evidence pages."""
