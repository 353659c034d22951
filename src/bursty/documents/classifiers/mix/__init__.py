"""`dcm-mix`, the default: DCMs on several families of features, mixed on held-out text."""
