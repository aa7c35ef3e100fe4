"""Mapping a hospital's own headers to kinds of section."""
