"""What an edit does to a scene. Nothing here knows Qt."""
