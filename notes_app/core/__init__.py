"""What every layer needs: hits and sources, progress, errors, text and child processes."""
