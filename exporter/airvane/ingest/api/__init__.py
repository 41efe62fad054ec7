"""Reads what metrics cannot tell from the health endpoint and REST API of each deployment."""
