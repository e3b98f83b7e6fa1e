"""R's functions, and the evaluation of an expression that calls them."""
