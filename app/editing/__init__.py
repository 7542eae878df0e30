"""What each edit does to a scene, and the document that is edited. Nothing here imports Qt."""
