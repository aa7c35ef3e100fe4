"""The share of any code over time or by a metadata column."""
