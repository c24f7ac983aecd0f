"""What the scheduled flows have to do when they wake."""
