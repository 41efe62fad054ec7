"""Reads statsd_exporter's mapping file and exports the same series, for users who are moving from it."""
