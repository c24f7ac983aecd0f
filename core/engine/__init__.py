"""The engine of a run: skipping, remembering, dispatching and recording, written once for every stage."""
