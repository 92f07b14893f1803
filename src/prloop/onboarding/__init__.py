"""What `init` and `doctor` find out and write."""
