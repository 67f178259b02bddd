"""Lesson 4: Tensorial lifting."""

from .exercises import exercises

__all__ = ["exercises"]
