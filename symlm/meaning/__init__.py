"""What a claim means: its names unfolded to their definitions, and its shapes checked."""
