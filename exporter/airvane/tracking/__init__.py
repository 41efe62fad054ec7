"""Merges what every source observes into one account of DAGs, runs, tries and components."""
