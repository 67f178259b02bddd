"""The widget that you can use in a notebook of your own."""

from .playground.widget import Playground

__all__ = ["Playground"]
