"""StatsD: its sockets, its lines, and the hot path that counts them."""
