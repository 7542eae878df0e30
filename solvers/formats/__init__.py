"""Reading and writing files: scenes, drawings and sounds."""
