"""The notebook's side of the playground: its file controls, and the scripts that draw it."""
