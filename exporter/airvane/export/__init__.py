"""What leaves the bridge: the text of a scrape, the JSON API, and documents for sinks."""
