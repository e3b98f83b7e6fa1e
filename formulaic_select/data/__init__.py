"""The rows, in memory or in partitions, and the ways to split them."""
