"""The commands that a person runs beside a stack, such as doctor, status, enable and silence."""
