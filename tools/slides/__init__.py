"""A lesson or the lecture as slides in JupyterLab: `python launch.py slides`."""
