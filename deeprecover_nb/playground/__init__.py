"""The support playground.

The book runs `editor` and `links` in the browser, so they, and all that they import, use NumPy
alone. `widget`, `view`, `filebar` and `picture` are the notebook's side.
"""
