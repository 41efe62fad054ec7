"""What is kept on disk: the series, the records, the history of runs, and migrations."""
