"""What GitHub remembers. The methods of these classes are the scenario API."""
