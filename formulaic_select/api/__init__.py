"""The public functions: they check the options, and put the pieces together."""
