"""What the window has for plates alone, beside their kinds in plate.py."""
