"""Language models that follow the document being read."""
