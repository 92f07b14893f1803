"""Speed and accuracy, measured. `make bench` and `make figures` run them."""
