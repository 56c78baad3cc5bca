"""The commands: thin skins over the use cases in `clinic`."""
