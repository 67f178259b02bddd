from tests.course.kit.case import Case

CASES = {
    "only_child": Case(
        equivalent="only_child = [[-2, -4, -2], [0.5, 0.5]]",
        mistake="only_child = [[2, 3, 1], [1, 1]]",
        says="real root -2",
    ),
    "chain_jacobian": Case(
        equivalent="""
def chain_jacobian(u, v):
    w = np.r_[u, v]
    moved = [np.convolve(*np.split(w + 1e-3 * e, [len(u)])) for e in np.eye(len(w))]
    return (np.array(moved) - np.convolve(u, v)).T / 1e-3
""",
        mistake="""
def chain_jacobian(u, v):
    columns = [np.convolve(u, unit) for unit in np.eye(len(v))]
    return np.array(columns + [np.convolve(unit, v) for unit in np.eye(len(u))]).T
""",
        says="*other* kernel",
    ),
    "tight_dilations": Case(
        equivalent="tight_dilations = (12, 4, 1)",
        mistake="tight_dilations = [1, 2, 4]",
        says="collide",
    ),
    "singular_weights": Case(
        equivalent="singular_weights = [[4, 12, -1, -3], [-8, 2]]",
        mistake="singular_weights = [[1, 1, 1, -3], [1, -1]]",
        says="*both* roots",
    ),
}
