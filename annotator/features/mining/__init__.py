"""Term mining: which finding terms go with which conclusion terms."""
