"""The playground without its controls. It needs only NumPy, so it runs in a web page too."""
