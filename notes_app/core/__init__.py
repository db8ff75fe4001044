"""What every layer needs: hits and sources, periods, progress, errors, text and child processes."""
