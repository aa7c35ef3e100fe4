"""The REST API: thin callers of the actions and queries that the pages use."""
