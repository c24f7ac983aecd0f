"""The logic of the pipeline. Importable without Prefect."""
