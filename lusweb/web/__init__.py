"""HTTP plumbing, which knows nothing of patients."""
