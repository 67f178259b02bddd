from tests.course.kit.case import Case

CASES = {
    "count_mixed": Case(
        equivalent=(
            "from itertools import product\n"
            "def count_mixed(first, second):\n"
            "    union = set(product(*map(set.union, first, second)))\n"
            "    return len(union - set(product(*first)) - set(product(*second)))"
        ),
        mistake=(
            "def count_mixed(first, second):\n"
            "    size = lambda support: np.prod([len(layer) for layer in support])\n"
            "    return size(map(set.union, first, second)) - size(first) - size(second)"
        ),
        says="subtracted twice",
    ),
    "tightest": Case(
        equivalent="tightest = np.array([[[0, -1], [0, 0]], [[0, -0.5], [0.5, 0]]])",
        mistake="tightest = [[0, 1], [0, 0]], [[0, 1], [-1, 0]]",
        says="reappears at (1, 0)",
    ),
    "blind_spot": Case(
        equivalent="blind_spot = -np.diag([1, 8**0.5, 1, 8**0.5])[::-1]",
        mistake="blind_spot = np.diag([2, 3**0.5, 1, 1])",
        says="two smallest singular values",
    ),
    "sparse_sigma": Case(
        equivalent=(
            "def sparse_sigma(A):\n"
            "    G, n = A.T @ A, A.shape[1]\n"
            "    pairs = [np.ix_([i, j], [i, j]) for i in range(n) for j in range(i)]\n"
            "    squares = np.array([np.linalg.eigvalsh(G[pair]) for pair in pairs])\n"
            "    return min(*squares[squares > 1e-12], *np.diag(G)) ** 0.5"
        ),
        mistake=(
            "def sparse_sigma(A):\n"
            "    pairs = [[i, j] for i in range(A.shape[1]) for j in range(i)]\n"
            "    return min(np.linalg.svd(A[:, pair])[1][-1] for pair in pairs)"
        ),
        says="only non-zero singular values",
    ),
    "grazing": Case(
        equivalent="grazing = [[5000, 1], [-1, -1 / 5000, 0]], [[-1, 0], [5000, 0, 1]]",
        mistake="grazing = [[1, 1], [1, 1, 0]], [[1, 0], [1, 0, 1]]",
        says="nearly cancel",
    ),
}
