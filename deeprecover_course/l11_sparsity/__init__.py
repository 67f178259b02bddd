"""Lesson 11: Sparsity."""

from .exercises import exercises

__all__ = ["exercises"]
