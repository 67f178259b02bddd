from tests.course.kit.case import Case

_BY_BLOCKS = """
def two_kernels(atom):
    blocks = np.array([atom[k:k + 3, j:j + 3].ravel() for k in (0, 3, 6) for j in (0, 3, 6)])
    tile = np.linalg.eigh(blocks.T @ blocks)[1][:, -1]
    return np.reshape([tile, blocks @ tile], (2, 3, 3))[::{}]
"""

CASES = {
    "number_of_slots": Case(
        equivalent="number_of_slots = 225.0", mistake="number_of_slots = 9**3", says="indices"
    ),
    "collides": Case(
        equivalent="""
def collides(layers, shape):
    image = np.zeros(shape)
    image[0, 0] = 1
    for taps in layers:
        image = sum(np.roll(image, tap, axis=(0, 1)) for tap in taps)
    return image.max() > 1
""",
        mistake="""
def collides(layers, shape):
    sums = [0]
    for taps in layers:
        sums = [(s + i * shape[1] + j) % math.prod(shape) for s in sums for i, j in taps]
    return len(set(sums)) < len(sums)
""",
        says="wrap round at the width",
    ),
    "two_kernels": Case(
        equivalent=_BY_BLOCKS.format(1), mistake=_BY_BLOCKS.format(-1), says="swapped"
    ),
    "tiling": Case(
        equivalent="""
tiling = [np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [(2 * i, 0) for i in (-1, 0, 1)],
          [(0, 2 * j) for j in range(5)]]
""",
        mistake="tiling = [[*np.ndindex(6, 1)], [(0, 0), (0, 5)], [*np.ndindex(1, 5)]]",
        says="13 weights",
    ),
}
