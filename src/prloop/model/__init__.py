"""Frozen, typed data. Nothing here does any work."""
