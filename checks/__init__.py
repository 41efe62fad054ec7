"""The rules of the layout that import-linter cannot see. `make lint` runs them."""
