"""Pages. Each module lists its own routes and leaves the rules to actions and queries."""
