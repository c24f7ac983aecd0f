"""Find and prove the register entry, website and contacts of French companies."""
