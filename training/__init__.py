"""Trains the prose models. See docs/triage-model.md."""
