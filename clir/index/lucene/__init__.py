"""An existing Anserini or Pyserini index as the engine."""
