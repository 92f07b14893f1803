"""Assembles a Snapshot from GitHub and from this machine."""
