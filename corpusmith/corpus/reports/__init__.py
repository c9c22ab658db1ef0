"""What a store tells about itself: `status`, `audit`, `explain` and `drift`."""
