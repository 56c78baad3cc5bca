"""One module per use case. Routes and commands call only these."""
