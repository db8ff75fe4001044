"""All that it takes to change a file in a notes folder. Only changes/ decides when."""
