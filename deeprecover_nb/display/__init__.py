"""How things are shown: the style of pictures, a network's graph, and the base of widgets."""
