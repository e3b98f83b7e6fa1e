from .folds import Subset, Union

__all__ = ["Subset", "Union"]
