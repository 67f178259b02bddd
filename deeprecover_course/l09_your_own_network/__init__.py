"""Lesson 9: Your own network."""

from .exercises import exercises

__all__ = ["exercises"]
