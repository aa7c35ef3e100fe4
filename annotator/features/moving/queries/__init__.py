"""What a study file holds, and writing one."""
