"""What the window has for a wave tank."""
