"""The Radloom web application."""
