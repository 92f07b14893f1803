"""Coverage-guided fuzzing of the parsers, with the oracles that `tests/properties` shares."""
