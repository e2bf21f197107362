"""Recipes: TOML files that say how to build the folder of the same name beside them."""
