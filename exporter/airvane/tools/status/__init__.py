"""`airvane status`: what is wrong now, in the order that a tired person needs it."""
