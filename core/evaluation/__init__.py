"""What a run will cost, before it starts, and how right its answers are, afterwards."""
