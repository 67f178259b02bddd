"""Lesson 2: The geometry of rank one."""

from .exercises import exercises

__all__ = ["exercises"]
