"""Events that the plugin posts."""
