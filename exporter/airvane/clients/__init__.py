"""One client for each server that Airvane asks."""
