from tests.course.kit.case import Case

_BY_LABELS = """
def count_sharings(roots, room):
    from itertools import permutations
    owners = set(permutations(np.repeat(range(len(room)), room)))
    return len({{{}(sorted(zip(owner, roots))) for owner in owners}})
"""

CASES = {
    "twin": Case(
        equivalent="twin = (np.array([3, -4, 1]) / 2, [4, 10, -6])",
        mistake="twin = ([3, -4, 1], [-2 / 3, -5 / 3, 1])",
        says="multiply one layer",
    ),
    "number_of_networks": Case(
        equivalent="number_of_networks = sp.factorial(3)",
        mistake="number_of_networks = 30",
        says="conjugate",
    ),
    "count_sharings": Case(
        equivalent=_BY_LABELS.format("tuple"),
        mistake="""
def count_sharings(roots, room):
    return math.factorial(len(roots)) // math.prod(map(math.factorial, room))
""",
        says="equal roots",
    ),
    "exception": Case(
        equivalent="exception = np.array([[2, -1, 5], [1, 0, 1], [1, 0, -4]])",
        mistake="exception = ([1, 1, 1], [1, 2, 3], [1, 0, -4])",
        says="gets past layer 1",
    ),
    "close_siblings": Case(
        equivalent="close_siblings = ([3, 1], [1, 0, -1], [1, -2, 1])",
        mistake="close_siblings = ([1, 1], [1, 0, -1], [1, 2, 1])",
        says="differ from the parent",
    ),
}
