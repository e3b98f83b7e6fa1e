"""What can be fitted: options that turn any rows into a model."""
