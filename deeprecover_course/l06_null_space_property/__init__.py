"""Lesson 6: The null space property."""

from .exercises import exercises

__all__ = ["exercises"]
