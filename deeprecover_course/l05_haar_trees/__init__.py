"""Lesson 5: Haar trees."""

from .exercises import exercises

__all__ = ["exercises"]
