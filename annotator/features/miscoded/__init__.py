"""Reports whose reference code looks wrong."""
