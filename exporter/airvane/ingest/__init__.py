"""Each source turns its input into samples for the store and observations for the tracker."""
