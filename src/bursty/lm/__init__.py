"""Language models: what every kind offers, and a folder for each kind."""
