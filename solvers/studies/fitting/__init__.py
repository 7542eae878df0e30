"""Finding a material from the tones of a plate that is made of it."""
