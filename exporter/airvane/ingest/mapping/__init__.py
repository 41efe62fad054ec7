"""statsd_exporter's mapping file, and the series that it would export, for the time of a move."""
