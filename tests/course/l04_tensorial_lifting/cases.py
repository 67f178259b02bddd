from tests.course.kit.case import Case

CASES = {
    "wrapped": Case(
        equivalent="wrapped = sp.Matrix(np.eye(3, dtype=int)[:, [0, 2, 1, 0]])",
        mistake="wrapped = [[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0]]",
        says="wraps round",
    ),
    "lifting_of": Case(
        equivalent="""
def lifting_of(layers):
    columns = []
    for index in np.ndindex(*map(len, layers)):
        product = np.eye(layers[0].shape[1])
        for basis, i in zip(layers, index):
            product = product @ basis[i]
        columns.append(product.ravel())
    return np.column_stack(columns)
""",
        mistake="""
def lifting_of(layers):
    products = list(layers[0])
    for basis in layers[1:]:
        products = [left @ right for right in basis for left in products]
    return np.array([product.ravel() for product in products]).T
""",
        says="their order",
    ),
    "twin": Case(
        equivalent="twin = ([-0.5, -2.5, -3], [-2, -2])",
        mistake="twin = [[2, 6, 4], [0.5, 1.5]]",
        says="only a rescaling",
    ),
    "harmless": Case(
        equivalent="harmless = 1e-20 * np.array([[0, 1, 2], [3, 0, 1], [1, 1, 0]])",
        mistake="harmless = np.diag([1, 1, 0])",
        says="rank 2",
    ),
    "realise": Case(
        equivalent="""
def realise(C):
    m, S0, S1 = C.shape
    first = [np.kron(unit, np.eye(m)) for unit in np.eye(S0)]
    return [first, [C[:, :, j].T.reshape(S0 * m, 1) for j in range(S1)]]
""",
        mistake="""
def realise(C):
    m, S0, S1 = C.shape
    return [C.reshape(S0, m, S1), np.eye(S1)[:, :, None]]
""",
        says="does not reorder axes",
    ),
}
