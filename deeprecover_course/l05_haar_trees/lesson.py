# %% [markdown] slide="slide"
# # 5. Haar trees
#
# Every structured linear network has a lifting $\mathcal A$. What does it look like for a network
# that people really use? We build it for the Haar wavelet transform, and find that it can be
# written down without multiplying a single matrix.
#
# **Builds on:** $P(h)$ from [lesson 1](01_segre_embedding.ipynb) and the lifting from
# [lesson 4](04_tensorial_lifting.ipynb). You need to know nothing about wavelets.
#
# **You will:**
# - take a heartbeat apart, and rebuild it with a tree of convolutions;
# - build the lifting of that tree by hand, from its paths and slots;
# - see when the lifting loses nothing that matters.
#
# **Time:** about 80 minutes, and 20 more for the optional section.

# %% [markdown] slide="skip"
# **To start, or to resume** another day, choose *Run ▸ Run All Cells*: that wakes the widgets and rechecks your saved answers. **To hand in,** do the same, save, and send this `.ipynb` file.

# %% slide="skip"
import math

import numpy as np
import pywt

import deeprecover_nb as dr
from deeprecover_course.l05_haar_trees import draw, exercises

# %% [markdown] slide="slide"
# ## Averages and differences take a signal apart
#
# A *signal* is a vector $x$ of $N$ samples, read round a circle: after $x_{N-1}$ comes $x_0$ again.
# Compare each sample with the next one, and record their **a**verage and half their **d**ifference:
#
# $$a_t = \frac{x_t + x_{t+1}}{2}, \qquad d_t = \frac{x_t - x_{t+1}}{2}.$$


# %%
def split(signal, gap):
    ahead = np.roll(signal, -gap)
    return (signal + ahead) / 2, (signal - ahead) / 2


split(np.array([4, 6, 10, 8]), gap=1)

# %% [markdown] slide="slide"
# The averages are a smoother copy of the signal, so we can split them in turn, comparing samples
# 2 apart, and then the new averages, comparing samples 4 apart. That is all there is to the
# *undecimated Haar wavelet transform* ("undecimated" because every piece keeps all $N$ samples).
# A piece is named by its history: `ad` is the differences of the averages.
#
# **Predict.** Here is one beat of a real electrocardiogram: slow waves and a sharp spike. Where
# will the differences be large?

# %% slide="slide"
x = pywt.data.ecg()[100:356].astype(float)
a, d = split(x, gap=1)
aa, ad = split(a, gap=2)
aaa, aad = split(aa, gap=4)
draw.pieces(x, {"aaa": aaa, "aad": aad, "ad": ad, "d": d})

# %% [markdown] slide="skip"
# The averages `aaa` keep the shape of the beat. The differences stay near zero except at the
# spike, which each sees at its own scale. This is why wavelets are used to compress and clean
# signals: a few large numbers carry nearly all the detail.

# %% [markdown] slide="slide"
# ## A tree of convolutions puts it back together
#
# Each sample took part in two comparisons, and either gives it back: $x_t = a_t + d_t$, and also
# $x_t = a_{t-1} - d_{t-1}$. Treat the two alike and take their mean:
#
# $$x_t = \big(\tfrac12 a_t + \tfrac12 a_{t-1}\big) + \big(\tfrac12 d_t - \tfrac12 d_{t-1}\big).$$
#
# Each bracket is a **convolution**: a weighted sum of delayed copies of one signal. The delays are
# its **taps**, here $\{0, 1\}$, and the weights on them are its **kernel**, here
# $(\frac12, \frac12)$ and $(\frac12, -\frac12)$. In the same way `a` comes back from `aa` and `ad`
# with taps $\{0, 2\}$, and `aa` from `aaa` and `aad` with taps $\{0, 4\}$.

# %% slide="slide"
tree = dr.haar_tree(256, depth=3)
draw.tree(tree)

# %% [markdown]
# Signals enter at the **leaves** on the right and travel to the **root** on the left. Each edge
# convolves, and each node adds up what arrives. An edge runs from its *source* to its *target*,
# and in a tree we can name it after its source.
# The edges with the one tap $\{0\}$ merely carry `d` and `ad` along, under the names `d__` and
# `ad_`, so that every **path** from a leaf to the root has the same number $K$ of edges.

# %% [markdown] slide="slide"
# Any graph with one root, no cycle and paths of one length will do, and the paper calls the result a
# *convolutional linear network* (its Section 4). Layer $k$ consists of the edges that end $k$ steps
# from the root, and the vector $h_k$ lists the weights of all of them, edge after edge.
#
# Let us give our tree its Haar weights and feed it the four pieces. PyWavelets, the standard
# wavelet library for Python, provides a second opinion in both directions.

# %%
kernel = {"a": [0.5, 0.5], "d": [0.5, -0.5], "_": [1]}  # by the last letter of the edge's name
haar = tree.parameters(kernel[edge.source[-1]] for edge in tree.edges)
pieces = [aaa, aad, ad, d]
output = tree.apply(haar, pieces)

their_pieces = pywt.swt(x, "haar", level=3, trim_approx=True, norm=True)
their_output = pywt.iswt(their_pieces, "haar", norm=True)
print("our pieces are PyWavelets' pieces:", np.allclose(pieces, their_pieces))
print("our output is PyWavelets' output: ", np.allclose(output, their_output))
print("our output is the heartbeat:      ", np.allclose(output, x))

# %% slide="slide"
draw.rebuilt(x, output, tree.apply(haar, [aaa, 0 * aad, 0 * ad, 0 * d]))

# %% [markdown]
# From the averages alone the tree draws a blunted beat. With the differences it passes through
# every sample.
#
# Now forget Haar's weights. Keep the graph and the taps, and suppose that the weights were learnt
# from data. We see only what the whole network does. What does that tell us about them?

# %% [markdown] slide="slide"
# ## A small tree, written out
#
# Depth $K = 2$ and length $N = 4$ are small enough to see everything. To build a network, list
# its edges as (source, target, taps).

# %%
N = 4
edges = [
    ("a", "root", [0, 1]),
    ("d", "root", [0, 1]),
    ("aa", "a", [0, 2]),
    ("ad", "a", [0, 2]),
    ("d_", "d", [0]),
]
small_tree = dr.ConvNetwork(N, edges)
draw.tree(small_tree, marked=[small_tree.paths()[0]])

# %% [markdown] slide="slide"
# The marked path is an old friend: with taps $\{0, 1\}$ and $\{0, 2\}$, it is the spread network.
# Each tap of each edge has one weight, so layer 0 has four and layer 1 has five. We list them in
# order, and choose weights that put $(2, 1)$ and $(1, 3)$ on that path.

# %%
small_leaves = ["aa", "ad", "d_"]
small_layers = [
    [("a", "root", 0), ("a", "root", 1), ("d", "root", 0), ("d", "root", 1)],
    [("aa", "a", 0), ("aa", "a", 2), ("ad", "a", 0), ("ad", "a", 2), ("d_", "d", 0)],
]
h = ([2, 1, 3, -1], [1, 3, 4, -2, 5])

# %% [markdown]
# Write $D$ for the $N \times N$ matrix that delays a signal by one sample, so that $D^N = I$.
# Edge `a` multiplies by $C_a = 2I + D$, edge `aa` by $C_{aa} = I + 3D^2$, and so on. A layer has a
# block column for each node that it collects from, and a block row for each node that it delivers to:
#
# $$X = M_0(h_0)\, M_1(h_1) =
# \begin{pmatrix} C_a & C_d \end{pmatrix}
# \begin{pmatrix} C_{aa} & C_{ad} & 0 \\ 0 & 0 & C_{d\_} \end{pmatrix}.$$


# %% slide="slide"
def delay_matrix(t):
    return np.roll(np.eye(N), t, axis=0)  # D to the power t


def small_product(h):
    C, zero = {}, np.zeros((N, N))
    for layer, weights in zip(small_layers, h, strict=True):
        for (source, _, tap), weight in zip(layer, weights, strict=True):
            C[source] = C.get(source, zero) + weight * delay_matrix(tap)
    M0 = np.block([[C["a"], C["d"]]])
    M1 = np.block([[C["aa"], C["ad"], zero], [zero, zero, C["d_"]]])
    return M0 @ M1


# %% slide="slide"
X = small_product(h)
draw.blocks(X, small_leaves)

# %% [markdown]
# $X$ has one block for each leaf, and within a block each column is the one before, delayed. So
# the framed columns say it all. Each is the **impulse response** of its leaf: the output when that
# leaf receives $(1, 0, 0, 0)$ and the others nothing. The first is the spread network's
# $(2, 1, 6, 3)$.

# %% [markdown] slide="slide"
# ## An index is dropped, or lands in one slot
#
# The lifting is the linear map with $\mathcal A P(h) = X$. It has a column for each **index**
# $i = (i_0, i_1)$, a choice of one position in each layer. To find that column, set those two
# weights to 1 and all the others to 0. Then $P(h)$ has a single 1, at $i$, and $\mathcal A P(h)$ is
# column $i$.
#
# **Predict.** Index $(1, 3)$ switches on tap 1 of edge `a` and tap 2 of edge `ad`. Index $(2, 3)$
# switches on tap 0 of edge `d` and the same tap of `ad`. What is $X$ in each case?

# %% slide="slide"
for i0, i1 in [(1, 3), (2, 3)]:
    print(f"index {i0, i1}:")
    print(small_product([np.eye(4)[i0], np.eye(5)[i1]]).astype(int))

# %% [markdown]
# In the first case, the signal from leaf `ad` is delayed by 2 and then by 1, so its block is $D^3$.
# In the second, the signal reaches node `a` and finds the way on switched off. Nothing arrives.
# These are the only two things that can happen.

# %% [markdown] slide="slide"
# An index is **valid** if its $K$ edges form a path. Its **slot** is then the pair (leaf, shift):
# the leaf where the path starts, and the sum of the $K$ taps mod $N$. Valid indices are the
# paper's idea; "slot" is our word.
#
# > **The columns of the lifting (the paper, Section 4).** In a convolutional network, the column of
# > an invalid index is zero. The column of a valid index with slot $(f, t)$ is the matrix that has
# > $D^t$ in the block of leaf $f$, and zeros elsewhere.
#
# *Proof.*
#
# 1. The column is the product of the network that has one weight switched on in each layer (lesson 4).
# 2. Each $M_k$ then has a single non-zero block: $D$ to the power of the tap, in the row of its edge's
#    target and the column of its source.
# 3. In a product of two such matrices, the blocks meet only if the column of the first is the row of the
#    second. So the product is zero unless each edge's source is the next one's target.
# 4. If they all meet, the powers of $D$ multiply. Their exponents add, and count mod $N$ since $D^N = I$. ∎


# %% slide="slide"
def slot_of(index):
    node, shift = "root", 0
    for layer, i in zip(small_layers, index, strict=True):
        source, target, tap = layer[i]
        if target != node:
            return None  # the edges do not meet
        node, shift = source, shift + tap
    return node, shift % N


slot_of((1, 3)), slot_of((2, 3))

# %% slide="slide"
draw.sorting(small_tree, h)

# %% [markdown]
# So $\mathcal A$ is a sorting office. On the left is $P(h)$, with every product of a weight from
# layer 0 and a weight from layer 1. The hatched products are thrown away. Each of the others is
# delivered to its slot on the right. Follow the $-2$ at index $(1, 3)$ to leaf `ad`, shift 3.

# %% [markdown] slide="skip"
# ### Exercise 5.1: From a slot back to its index (warm-up)
#
# Look at the picture of the tree of depth 3, and take $N = 8$. Which index $(i_0, i_1, i_2)$ lands
# in the slot (`aad`, 6)? In each layer the positions run through the edges from top to bottom, and
# through each edge's taps in order.

# %% tags=["exercise", "raises-exception"] slide="skip"
lands_there = ...
exercises.check("lands_there", lands_there)

# %% [markdown] slide="slide"
# ## The lifting, by hand
#
# We now know every column, so we can write $\mathcal A$ down. It has a row for each of the
# $4 \times 12$ entries of $X$, and a column for each of the $4 \times 5$ indices, both in the order
# of NumPy's `ravel`.

# %%
N = 4
A = np.zeros((48, 20))
for column, index in enumerate(np.ndindex(4, 5)):
    if slot_of(index) is not None:
        leaf, shift = slot_of(index)
        blocks = [delay_matrix(shift) if f == leaf else np.zeros((N, N)) for f in small_leaves]
        A[:, column] = np.hstack(blocks).ravel()

# %% [markdown] slide="slide"
# No weight appears in that cell, yet this one matrix should serve for all weights. Test it on
# random ones, and then against the package.

# %%
rng = np.random.default_rng(5)
trials = [(rng.normal(size=4), rng.normal(size=5)) for _ in range(100)]
agree = [np.allclose(A @ dr.segre(g).ravel(), small_product(g).ravel()) for g in trials]
packaged = dr.haar_tree(N, depth=2).lifting().toarray()
print("A P(g) = M0 M1 in every trial:", all(agree))
print("A is the package's lifting:   ", np.array_equal(A, packaged))
print(f"{A.sum():.0f} ones in {A.size} entries; {A.any(axis=0).sum()} columns are not zero")

# %% slide="slide"
draw.lifting(A, small_tree.sizes, small_leaves)

# %% [markdown] slide="slide"
# This is the lifting operator of the Haar tree. Under each column is its index, and above it its slot.
# Find the index $(1, 3)$ again: its four ones all lie in the block of leaf `ad`. Then look for three things.
#
# - Half the columns, hatched, are zero. Those are the invalid indices.
# - Each other column has $N = 4$ ones, one for each row of $X$. Every valid product is recorded $N$ times.
# - No row has two ones. No entry of $X$ mixes two products.
#
# Zero columns and $N$ copies come from the statement above, whatever the taps. The third point is
# special, and the next section shows how it can fail.

# %% [markdown] slide="skip"
# ### Exercise 5.2: The lifting of any graph (core)
#
# Write the same construction for any depth and any graph. `layers` and `leaves` are lists like ours,
# the root is called `"root"`, and `n` is the length of the signals. Return a NumPy array. (Our
# `slot_of` and `delay_matrix` know only the small tree, so write your own.)


# %% tags=["exercise", "raises-exception"] slide="skip"
def lift(n, layers, leaves):
    return ...


exercises.check("lift", lift)

# %% [markdown] slide="slide"
# ## Haar's taps never collide, given room
#
# Two valid indices **collide** if they have the same slot. Then $X$ records only the sum of their
# products, as when the crowded network adds $6$ and $1$ to make $7$.
#
# The widget follows one index of a larger tree. It also offers the *packet* tree, which splits the
# differences as well as the averages.
#
# **Predict.** At depth 3, how short can the signal be before two indices collide?

# %% slide="slide"
draw.IndexTracer()

# %% [markdown] slide="slide"
# Each row of slots stands level with its leaf, and the frame marks where the chosen index lands.
#
# - Change $i_1$ to `4: d_, tap 0`, and the path breaks: a cross marks each node that waits in
#   vain. Press **Random index** a few times. How often
#   are you lucky? Try again on the packet tree of depth 4.
# - Go back to the wavelet tree of depth 3, and step through it with **Next valid index**. Do you
#   recognise how the taps make up the shift?
# - Set $N$ to 8, and then to 7. Which indices now share a slot?

# %% [markdown] slide="slide"
# The paper names the Haar tree as a network whose products do not overlap. (Its taps appear to be
# twice ours; we keep the usual ones, which match PyWavelets.) Here is the exact condition.
#
# > **Haar's taps (this course).** In a Haar wavelet or packet tree of depth $K$, with taps
# > $\{0, 2^k\}$ in layer $k$, no two valid indices collide if and only if $N \ge 2^K$.
#
# *Proof.*
#
# 1. In a tree, one path starts at each leaf. So indices on different paths have different slots.
# 2. Along one path the sum of the taps is $b_0 + 2 b_1 + \dots + 2^{K-1} b_{K-1}$, where $b_k$ is 0 or 1
#    (always 0 on a one-tap edge). These are binary digits: the taps 1, 0 and 4 give 5, which is 101.
# 3. Numbers with different digits differ, and all these are below $2^K$. So if $N \ge 2^K$ they differ mod $N$.
# 4. If $N < 2^K$, the $2^K$ indices on the path of averages cannot fit into its $N$ slots. ∎

# %% [markdown] slide="slide"
# There is a quick way to count the indices in every slot at once. Set all the weights to 1. Then
# every product is 1, and the impulse responses are the counts.

# %%
for n in (8, 7):
    net = dr.haar_tree(n, depth=3)
    ones = [np.ones(size) for size in net.sizes]
    print(f"N = {n}:\n{net.impulse_responses(ones).astype(int)}")

# %% [markdown]
# At $N = 7$ the shift $1 + 2 + 4$ wraps round on to shift 0, and a 2 appears. Asking whether all the
# counts are 0 or 1 is **the {0,1} test** of the paper's Proposition 2, which lesson 7 takes up.

# %% [markdown] slide="slide"
# Without collisions, different columns of $\mathcal A$ have their ones in different rows. So they
# are orthogonal, and each valid one has squared length $N$. Then $\mathcal A^\top / N$, which
# averages the $N$ copies of each product, undoes the lifting on every valid index. Try it on the
# small tree.

# %%
net = dr.haar_tree(4, depth=2)  # the small tree again
A, X = net.lifting().toarray(), net.product(([2, 1, 3, -1], [1, 3, 4, -2, 5]))
print((A.T @ X.ravel() / net.n).reshape(4, 5))

# %% [markdown]
# Compare this with $P(h)$ in the picture of the sorting office. All ten valid products are back,
# from $X$ alone. They form one rank-1 table for each path, and lesson 1 showed that such a table,
# unless it is zero, gives its factors up to scale. The ten invalid products are lost, but the
# network never used them.
#
# So in a graph we ask only for the products along the paths, and we widen the word **rescaling** to match: each
# edge may have a factor of its own, as long as the factors along every path multiply to 1.

# %% [markdown] slide="skip"
# ### Exercise 5.3: Read a path off X (core)
#
# You are handed the matrix `X` of the wavelet tree of depth 2, with unknown weights and some length
# $N \ge 4$. Return the $2 \times 2$ table of products on the path to leaf `ad`, with a row for each
# tap of edge `a` and a column for each tap of edge `ad`.


# %% tags=["exercise", "raises-exception"] slide="skip"
def table_of_ad(X):
    return ...


exercises.check("table_of_ad", table_of_ad)

# %% [markdown] slide="slide"
# ## Optional: deep liftings are almost all zeros
#
# An index chooses its edges independently, one in each layer, and is valid only if they all happen
# to meet. The deeper the tree, the less likely that is.
#
# **Predict.** In the packet tree of depth 8, what share of the indices is valid? One in ten? One
# in a thousand? Fewer?


# %% slide="slide"
def census(depth, packet):
    net = dr.haar_tree(2**depth, depth, packet=packet)
    return math.prod(net.sizes), int(dr.slot_counts(net).sum())  # all indices, valid indices


kinds = {"wavelet tree": False, "packet tree": True}
draw.growth({name: [census(K, packet) for K in range(1, 9)] for name, packet in kinds.items()})

# %% [markdown] slide="slide"
# On this logarithmic scale the valid indices follow nearly straight lines, while the number of all
# indices curves upwards. In the packet tree, layer $k$ has $2^{k+2}$ weights, but once the earlier
# edges are chosen only 4 of them continue the path.
#
# We need not store the zero columns, nor $N$ copies of each row. What is left is the **compact
# lifting**, from the valid products to the impulse responses. It has a single 1 in each column.

# %%
deep = dr.haar_tree(256, depth=8, packet=True)
compact = deep.compact_lifting()
every, valid = census(8, packet=True)
print(f"{every:,} indices, of which {valid:,} are valid: one in {every // valid:,}")

rng = np.random.default_rng(8)
g = [rng.normal(size=size) for size in deep.sizes]
responses = compact.matrix @ compact.entries(g)
print("the compact lifting has shape", compact.matrix.shape)
print("and gives the responses:", np.allclose(responses, deep.impulse_responses(g).ravel()))

# %% [markdown]
# The compact matrix is square, and no two indices share a slot, so it is a permutation. Out of more
# than seventeen million million columns, all that this lifting does is to shuffle 65,536 numbers.

# %% [markdown] slide="skip"
# ### Exercise 5.4: Count the valid indices (optional)
#
# By the argument above, the packet tree of depth $K$ has $4^K$ valid indices. Find the formula for
# the wavelet tree. The check goes as far as depth 30, so do not list them.


# %% tags=["exercise", "raises-exception"] slide="skip"
def valid_count(depth):
    return ...


exercises.check("valid_count", valid_count)

# %% [markdown] slide="skip"
# ## Two more exercises
#
# These return to the main line, and do not need the optional section.

# %% [markdown] slide="skip"
# ### Exercise 5.5: One X, two tensors (challenge)
#
# The small tree has no collision, and yet $X$ does not determine $P(h)$. Find weights with the same
# $X$ as `([2, 1, 3, -1], [1, 3, 4, -2, 5])` and a different tensor. Would you call the result a
# different network?

# %% tags=["exercise", "raises-exception"] slide="skip"
disguised = ([...], [...])
exercises.check("disguised", disguised)

# %% [markdown] slide="skip"
# ### Exercise 5.6: What the lifting does twice (written proof)
#
# Take any convolutional network, with or without collisions. Prove that the entry $(i, j)$ of $\mathcal A^\top \mathcal A$ is $N$ if the
# indices $i$ and $j$ are valid and have the same slot, and 0 otherwise. What does $\mathcal A^\top X / N$ hold when there are collisions?

# %% [markdown] tags=["exercise"] exercise="gram_matrix" slide="skip"
# *Write your proof here.*

# %% [markdown] slide="skip"
# <details><summary>Hint</summary>
#
# That entry is the inner product of two columns of zeros and ones. Where do two different powers of $D$ both have a 1?
#
# </details>
#
# <details><summary>Model answer</summary>
#
# 1. The entry is the inner product of columns $i$ and $j$, so it counts the places where both have a 1.
# 2. The column of an invalid index is zero. Columns with different leaves lie in different blocks of $X$.
# 3. $D^s$ has its $N$ ones where row minus column is $s$ mod $N$. So two powers of $D$ share all $N$ ones if their shifts
#    agree mod $N$, and none otherwise. ∎
#
# So $\mathcal A^\top X / N = \mathcal A^\top \mathcal A\, P(h) / N$ holds, at each valid index, the *sum* of the products in its slot. In the
# crowded network, the 6 and the 1 both come back as 7.
#
# </details>

# %% [markdown] slide="slide"
# ## Recap
#
# - A convolutional network is a graph whose edges convolve and whose nodes add. The Haar tree is
#   one, and with Haar's weights it inverts the wavelet transform.
# - Its lifting depends only on the graph, the taps and $N$. It drops each invalid index, and sends
#   each valid one to a slot: (leaf, sum of taps mod $N$).
# - Haar's taps write the shift in binary. So for $N \ge 2^K$ nothing collides, and $X$ shows every
#   valid product.
# - A lifting can lose information in two ways: by dropping an invalid index, or by adding up a
#   collision. Both put tensors into its null space. When does that do harm?

# %% slide="skip"
exercises.progress()

# %% [markdown] slide="skip"
# **Further reading.** Section 4 of the paper defines convolutional networks and valid indices. PyWavelets' page on the
# [stationary wavelet transform](https://pywavelets.readthedocs.io/en/latest/ref/swt-stationary-wavelet-transform.html)
# describes the transform for other wavelets than Haar's.
#
# **Next,** on the short route: Part 1 of [7. The support playground](07_support_playground.ipynb), where you move the
# taps yourself. On the paper's route: [6. The null space property](06_null_space_property.ipynb).
