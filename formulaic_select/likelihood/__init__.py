"""The engine of logistic and Poisson models: arrays only, with no names and no formulas."""
