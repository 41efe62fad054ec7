"""Checks each hop from Airflow to the receiver."""
