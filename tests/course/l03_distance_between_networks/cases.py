from tests.course.kit.case import Case

CASES = {
    "balanced": Case(
        equivalent="balanced = np.array([[-2, -1], [2, -1], [0.5, 2]])",
        mistake="balanced = [[1, 0.5], [-1, 0.5], [0.25, 1]]",
        says="multiply to 1",
    ),
    "cheapest": Case(
        equivalent="""
def cheapest(kept, flipped):
    even, odd = 0, math.inf
    for a, b in zip(kept, flipped):
        even, odd = min(even + a, odd + b), min(odd + a, even + b)
    return even
""",
        mistake="def cheapest(kept, flipped):\n    return np.minimum(kept, flipped).sum()",
        says="odd number of flips",
    ),
    "guarantee": Case(
        equivalent="""
def guarantee(g, gap):
    level = np.abs(dr.balance(g)).max()
    return 2 * g.size**0.5 * gap / level ** (len(g) - 1)
""",
        mistake="""
def guarantee(g, gap):
    return 2 * g.size**0.5 * gap * np.abs(dr.segre(g)).max() ** (1 - 1 / len(g))
""",
        says="wrong sign",
    ),
    "tight_pair": Case(
        equivalent="tight_pair = ([[4, -4], [1, 1], [-1, 1]], [[1, -1], [2, 2], [-2.01, 2.01]])",
        mistake="tight_pair = (np.ones((3, 2)), 0.5 * np.ones((3, 2)))",
        says="of the bound",
    ),
}
