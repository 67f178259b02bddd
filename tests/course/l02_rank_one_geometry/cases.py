from tests.course.kit.case import Case

CASES = {
    "stopover": Case(
        equivalent="def stopover(h, g): return -2 * h[0], g[1]",
        mistake="def stopover(h, g): return [(a + b) / 2 for a, b in zip(h, g)]",
        says="Both layers change",
    ),
    "velocity": Case(
        equivalent=(
            "def velocity(h, v):\n"
            "    moved = [a + 1e-7 * b for a, b in zip(h, v)]\n"
            "    return (dr.segre(moved) - dr.segre(h)) / 1e-7"
        ),
        mistake="def velocity(h, v): return dr.segre(v)",
        says="only one layer moves",
    ),
    "nearest": Case(
        equivalent=(
            "def nearest(T):\n    u = np.linalg.eigh(T @ T.T)[1][:, -1]\n    return -u, -u @ T"
        ),
        mistake=(
            "def nearest(T):\n    U, s, V = np.linalg.svd(T)\n    return s[0] * U[:, 0], V[:, 0]"
        ),
        says="transposed",
    ),
    "as_secant": Case(
        equivalent="def as_secant(T): return [T[:, 0], [1, 0]], [-T[:, 1], [0, 1]]",
        mistake="def as_secant(T): return ([1, 0], T[0]), ([0, 1], T[1])",
        says="Negate one layer",
    ),
    "near_w": Case(
        equivalent=(
            "near_w = [[-5, -0.01], [-5, -0.01], [10, 0.02]], [[5, -0.01], [5, -0.01], [10, -0.02]]"
        ),
        mistake="near_w = [[10, 0.01]] * 3, [[10, 0]] * 3",
        says="one-sided",
    ),
}
