"""The phrase-based decoder: options of a sentence, beam search and n-best extraction."""
