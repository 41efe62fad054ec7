"""Turns the state that an earlier release stored into today's, in one transaction. A released step never changes."""
