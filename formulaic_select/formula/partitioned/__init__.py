"""Learning a Spec from a frame in partitions, by records of each that add up."""
