"""`prloop serve`: the loop for every opted-in pull request of a team."""
