"""Speed beside the peers, on one core in one run, and accuracy. See docs/measurements.md."""
