from typing import NamedTuple


class Case(NamedTuple):
    """Two more answers to an exercise. Each is code that defines the exercise's name."""

    equivalent: str  # correct, but not the printed solution
    mistake: str  # a typical wrong answer
    says: str  # a phrase that the feedback on that mistake must contain
