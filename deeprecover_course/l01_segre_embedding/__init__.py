"""Lesson 1: The Segre embedding."""

from .exercises import exercises

__all__ = ["exercises"]
