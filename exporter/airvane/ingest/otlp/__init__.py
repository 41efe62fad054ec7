"""OTLP metrics: the wire format, and how each export is counted once."""
