"""Translations for unknown and rare words, and weighted alternatives for every word."""
