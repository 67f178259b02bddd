from tests.course.kit.case import Case

CASES = {
    "support_count": Case(
        equivalent="support_count = (30 * 29 * 28 / 6) ** 2",
        mistake="support_count = 2 * math.comb(30, 3)",
        says="goes with any choice",
    ),
    "confusable": Case(
        equivalent="""
def confusable(A, s):
    z = np.r_[np.zeros(A.shape[1] - 2 * s), np.linalg.solve(A[:, -2 * s : -1], -A[:, -1]), 1]
    odd = np.arange(len(z)) % 2
    return [1e-9 * z * odd, 1e-9 * z * (odd - 1)]
""",
        mistake="""
def confusable(A, s):
    z = np.linalg.svd(A[:, : 2 * s])[2][-1]
    h, g = np.zeros((2, A.shape[1]))
    h[:s], g[s : 2 * s] = z[:s], z[s:]
    return h, g
""",
        says="sign",
    ),
    "trap": Case(
        equivalent="trap = (np.eye(4) + np.outer([0, 0, 9, -9], [1, 0, 0, 0]), [0, 0, -2, 2])",
        mistake="trap = (np.diag([1, 1, 100, 1]), [1, 1, 0, 0])",
        says="by its direction",
    ),
    "two_spikes": Case(
        equivalent="""
def two_spikes(A, y):
    i, j = min(np.ndindex(A.shape[1:]), key=lambda k: abs(A[0][k] * y[1] - A[1][k] * y[0]))
    return -np.eye(A.shape[1])[i], -np.eye(A.shape[2])[j] * y[0] / A[0, i, j]
""",
        mistake="""
def two_spikes(A, y):
    scores = np.einsum("r,rij->ij", y, A) / np.linalg.norm(A, axis=0)
    i, j = np.unravel_index(scores.argmax(), scores.shape)
    return np.eye(A.shape[1])[i], np.eye(A.shape[2])[j] * y[0] / A[0, i, j]
""",
        says="absolute values",
    ),
    "is_safe": Case(
        equivalent="""
def is_safe(n, family):
    allowed = np.zeros((n, n), dtype=bool)
    for support in family:
        allowed[np.ix_(*support)] = True
    return np.bincount(np.argwhere(allowed).sum(axis=1) % n).max() == 1
""",
        mistake="""
def is_safe(n, family):
    return all(len({(i + j) % n for i in a for j in b}) == len(a) * len(b) for a, b in family)
""",
        says="*different* supports",
    ),
    "third_move": Case(
        equivalent="""
a, b = np.eye(16)[[0, 8]]
third_move = ([a + 2 * b, 5 * a + 7 * b], [2 * a + 3 * b, (13 * a + 23 * b) / 5])
""",
        mistake="""
e = np.eye(16)
third_move = ([e[0] + e[1], e[0] + e[2]], [e[3] + e[5], e[13] + e[14]])
""",
        says="a swap",
    ),
}
