"""Lesson 7: The support playground."""

from .exercises import exercises

__all__ = ["exercises"]
