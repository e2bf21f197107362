"""What a collection and its documents say about terms."""
