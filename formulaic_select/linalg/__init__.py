"""The engine: arrays only, with no names and no formulas."""
