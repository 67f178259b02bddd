from tests.course.kit.case import Case

CASES = {
    "disguise": Case(
        equivalent="disguise = np.array([[2, 1], [1, 3], [1, -2]]) * [[-3], [2], [-1 / 6]]",
        mistake="disguise = [[-2, -1], [2, 6], [0.5, -1]]",
        says="odd number of layers",
    ),
    "impostor": Case(
        equivalent="impostor = np.zeros((2, 2, 2)); impostor[0, 1, 0], impostor[1, 0, 1] = 3, -7",
        mistake="impostor = np.ones((2, 2, 2))",
        says="really is some",
    ),
    "complete": Case(
        equivalent="def complete(t, a, b, c):\n"
        "    return np.einsum('i,j,k', [t, a], [1, b / t], [1, c / t]).tolist()",
        mistake="def complete(t, a, b, c):\n    return dr.segre([[t, a], [t, b], [t, c]]) / t",
        says="power of the pivot",
    ),
    "count_equations": Case(
        equivalent="def count_equations(K, S):\n"
        "    return S**K * (S**K + 1) / 2 - (S * (S + 1) / 2) ** K",
        mistake="def count_equations(K, S):\n    return S**K - K * (S - 1) - 1",
        says="codimension",
    ),
}
