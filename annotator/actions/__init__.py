"""Every write: small, atomic, keyword-only functions that pages, the API, commands and jobs share."""
