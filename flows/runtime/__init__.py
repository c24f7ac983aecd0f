"""What flows run on: a Prefect server, its view of a run, and Dask."""
