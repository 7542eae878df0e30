"""What a simulation offers and returns: fields, traces, results and its own protocol."""
