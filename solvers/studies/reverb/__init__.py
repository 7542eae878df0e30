"""A plate as a reverb: its impulse responses, and sounds that are played through them."""
