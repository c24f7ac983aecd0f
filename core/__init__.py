"""The libraries behind the tasks, in layers. None imports Prefect."""
