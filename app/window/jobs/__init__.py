"""Jobs that take a while, each in a dialog that leaves the window free."""
