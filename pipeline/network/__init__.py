"""The trained networks: their model folder, what they are shown, and running them."""
