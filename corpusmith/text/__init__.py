"""The text stages, as pure functions: normalize, split and filter."""
