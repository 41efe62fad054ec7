"""DAGs, runs, tries and events as plain values, with no I/O. Times are seconds on the bridge's clock."""
