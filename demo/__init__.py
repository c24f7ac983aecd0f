"""A dozen made-up companies on a made-up web."""
