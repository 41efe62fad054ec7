"""The stored runs and tries, in an SQLite file of their own."""

from airvane.storage.history.queue import History

__all__ = ["History"]
