"""Records read, their claims checked against each other, and each run scored."""
