"""The commands that a person runs beside a stack: doctor, status, enable, demo and test-page."""
