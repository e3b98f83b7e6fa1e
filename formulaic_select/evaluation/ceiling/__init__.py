"""Learnability: how good a linear model could get with unlimited rows."""
