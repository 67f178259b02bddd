"""Copying, saving, updating and grading the lessons."""
