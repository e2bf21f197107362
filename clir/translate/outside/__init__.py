"""Translators that clir did not train, and the exchange of systems with Moses."""
