"""Makes a whole user database from a damaged one and its snapshots, and puts it in its place."""
