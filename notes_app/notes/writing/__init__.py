"""Works out and writes changes to the files in a notes folder. Only proposals/ decides when to write."""
