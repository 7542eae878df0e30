"""Finding a material's elastic constants from the tap tones of a plate that is made of it."""
