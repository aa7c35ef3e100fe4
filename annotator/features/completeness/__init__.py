"""The worklist of findings that a conclusion leaves out or contradicts."""
