"""The writes of an import. `plan` says what a batch would change, and `storing` stores it."""
