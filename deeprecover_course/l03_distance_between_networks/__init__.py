"""Lesson 3: The distance between networks."""

from .exercises import exercises

__all__ = ["exercises"]
