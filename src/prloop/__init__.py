"""All feedback on a pull request as one worklist. The public functions are in `prloop.api`."""
