"""Every page and job on ten times the usual input, to flag any that grows faster than its job needs."""
