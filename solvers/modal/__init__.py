"""The modal model, and what is computed from it whichever engine found it."""
