"""What a store tells about itself: `status`, `explain` and `drift`."""
