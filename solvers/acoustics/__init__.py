"""The sound that a vibrating surface radiates."""
