"""The models that users make with `train` and `teach`."""
