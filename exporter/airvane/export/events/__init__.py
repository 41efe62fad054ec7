"""What happened in Airflow, one event at a time, and its delivery as documents."""
