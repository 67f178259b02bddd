"""Lesson 13: Images, and fast transforms."""

from .exercises import exercises

__all__ = ["exercises"]
