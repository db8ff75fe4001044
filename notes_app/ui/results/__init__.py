"""The results of queries in the window: their cards, charts and grids, and the ways to take them elsewhere."""
