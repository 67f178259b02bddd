"""Lesson 12: Twins."""

from .exercises import exercises

__all__ = ["exercises"]
