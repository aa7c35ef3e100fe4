"""The demonstration study: fictional reports with model-made labels."""

from annotator.demo.loading import Login, demo_study, load_demo

__all__ = ["Login", "demo_study", "load_demo"]
