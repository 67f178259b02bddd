"""Lesson 10: Training, with error bars."""

from .exercises import exercises

__all__ = ["exercises"]
