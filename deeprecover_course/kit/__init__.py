"""What the lessons share: the exercise checker and the three-dimensional viewer."""
