"""compare(): every part of the package in one report."""
