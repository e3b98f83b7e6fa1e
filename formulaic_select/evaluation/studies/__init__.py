"""Simulations that answer questions about the methods, on a design of the user."""
