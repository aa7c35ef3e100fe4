"""The demonstration study: fictional reports with model-made labels."""
