"""Lesson 8: Stable recovery."""

from .exercises import exercises

__all__ = ["exercises"]
