"""Puts the preset into an airflow.cfg."""
