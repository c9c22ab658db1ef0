"""Named reads, so that no other package needs to know how the tables are joined."""
