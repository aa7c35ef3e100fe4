"""Background work. A job of kind `module.function` is that function of this package."""
