"""The rules of a batch, on whole frames: where each cell comes from, what is left to do, and which value wins."""
