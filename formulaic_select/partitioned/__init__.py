"""All that concerns Dask: a Spec and a Source, from records of each partition that add up."""
