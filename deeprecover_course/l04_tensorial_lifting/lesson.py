# %% [markdown] slide="slide"
# # 4. Tensorial lifting
#
# Lesson 1 showed that the tensor $P(h)$ holds all that can be known about the layers. But the engineer does
# not see $P(h)$. She sees what her network does, and that depends on its wiring. **How much of the tensor
# does a network show?** We need not study each wiring afresh: every one of them is $P(h)$, seen through a matrix.
#
# **Builds on:** classes, $P(h)$ and its fibres, from [lesson 1](01_segre_embedding.ipynb). From outside the
# course: the rank and the null space of a matrix.
#
# **You will:**
#
# - read that matrix, the *lifting* $\mathcal A$, from the monomials of a product;
# - prove that every network has one;
# - use its null space to find every network that fits the data.
#
# **Time:** about 70 minutes, and 45 more for the optional sections.

# %% [markdown] slide="skip"
# **To start, or to resume** another day, choose *Run ▸ Run All Cells*: that wakes the widgets and rechecks your saved answers. **To hand in,** do the same, save, and send this `.ipynb` file.

# %% slide="skip"
import itertools

import numpy as np
import sympy as sp

import deeprecover_nb as dr
from deeprecover_course.l04_tensorial_lifting import draw, exercises
from deeprecover_nb import symbolic

# %% [markdown] slide="slide"
# ## A layer is a matrix
#
# Our signals have $N = 4$ samples, arranged in a circle. The matrix $D$ delays a signal by one step, and the last sample wraps round to the front: it takes $(a, b, c, d)$ to $(d, a, b, c)$. So $D$ is the $z$ of lesson 0, with $D^4 = I$. A layer with *taps* (delays) 0 and 1 is a weighted sum of $D^0 = I$ and $D^1$.


# %%
def layer_matrix(weights, taps):
    D = sp.Matrix(np.roll(np.eye(4, dtype=int), 1, axis=0))
    M = sp.zeros(4)
    for w, tap in zip(weights, taps, strict=True):
        M += w * D**tap
    return M


h = symbolic.parameters([2, 2])  # two columns of symbols
layer_matrix(h[0], taps=[0, 1])

# %% [markdown] slide="slide"
# Sixteen entries, but only two weights: the layer has *structure*. Here is the tiny network, $h_0 = (2, 1)$ and $h_1 = (1, 3)$, in its crowded wiring, where both layers have the taps 0 and 1. Their matrices are $M_0(h_0)$ and $M_1(h_1)$.

# %%
tiny = ([2, 1], [1, 3])
draw.factors(layer_matrix(tiny[0], [0, 1]), layer_matrix(tiny[1], [0, 1]))

# %% [markdown]
# Each weight fills one wrapped diagonal. The first column of the product $X$ is the response $(2, 7, 3, 0)$ to a pulse, and the other columns are its delayed copies. We are given $X$, and want the two factors.

# %% [markdown] slide="slide"
# All that we shall need of a layer is that its matrix is linear in its weights.
#
# > **The model (the paper, equation 1).** Layer $k$ has $S_k$ weights $h_k$ and a known linear map $M_k$ from weights to matrices. We observe
# > $$X = M_0(h_0)\,M_1(h_1) \cdots M_{K-1}(h_{K-1}) + e,$$
# > where the unknown noise $e$ has $\|e\| \le \delta$. The norm of a matrix or a tensor is always the square root of the sum of its squared entries.
#
# Linear means that $M_k(h_k) = \sum_i h_{k,i}\,B_{k,i}$ for fixed *basis matrices* $B_{k,i}$; ours are powers of $D$. (The paper has one size $S$ for all layers.) A signal meets the last layer first. In this lesson $e = 0$.

# %% [markdown] slide="slide"
# ## Multiply, and look at the monomials
#
# **Predict.** There are ten monomials of degree 2 in our four weights. How many of them appear in $X$?

# %% slide="fragment"
X = (layer_matrix(h[0], [0, 1]) * layer_matrix(h[1], [0, 1])).expand()
X

# %% [markdown]
# Only four. There is no $h_{0,0}^2$ and no $h_{0,0}\,h_{0,1}$: each term takes exactly one weight from each layer. We have met these four before. They are the entries of $P(h)$.

# %% [markdown] slide="slide"
# So $X$, quadratic in $h$, is *linear* in $P(h)$, and a linear map has a matrix. To find it, ask each entry of $X$ for its coefficient of each monomial.


# %%
def all_monomials(h):
    return sp.Matrix([sp.prod(choice) for choice in itertools.product(*h)])  # P(h), row by row


def read_lifting(X, h):
    return sp.Matrix([[entry.expand().coeff(m) for m in all_monomials(h)] for entry in X])


response = X[:, 0]
sp.Eq(response, sp.MatMul(read_lifting(response, h), all_monomials(h)), evaluate=False)

# %% [markdown] slide="slide"
# The weights have all gone into the vector. The matrix holds only the wiring: its second row says that the indices $(0, 1)$ and $(1, 0)$ both give a total delay of 1.
#
# Doing this for all 16 entries of $X$, row by row, gives a $16 \times 4$ matrix $\mathcal A$, the **lifting**. We derive it for the crowded wiring and for the spread one, whose layer 1 has the taps 0 and 2. Then we compare with the package, which builds it from the taps without any algebra.


# %%
def package_agrees(matrix, net):
    return np.array_equal(np.array(matrix, dtype=float), net.lifting().toarray())


two_chains, two_liftings = {}, {}
for name, taps in [("spread", [[0, 1], [0, 2]]), ("crowded", [[0, 1], [0, 1]])]:
    two_liftings[name] = read_lifting(layer_matrix(h[0], taps[0]) * layer_matrix(h[1], taps[1]), h)
    two_chains[name] = dr.conv_chain(4, taps)
    same = package_agrees(two_liftings[name], two_chains[name])
    print(f"{name}: rank {two_liftings[name].rank()}, as in the package: {same}")

# %% [markdown] slide="slide"
# A column of $\mathcal A$ has 16 entries, so we can fold it back into a $4 \times 4$ matrix.

# %%
draw.columns(two_chains, tiny)

# %% [markdown]
# Both rows use the same multipliers, $P(h) = (2, 6, 1, 3)$. In the spread network each has a diagonal to itself. In the crowded one the two framed columns coincide, so the 6 and the 1 land on top of each other, and the rank drops to 3.

# %% [markdown] slide="skip"
# ### Exercise 4.1: A signal too short (warm-up)
#
# Keep the spread taps, $\{0, 1\}$ and $\{0, 2\}$, but shorten the signal to $N = 3$. By hand, write the $3 \times 4$ matrix that takes $P(h)$ to the response. Its columns belong to the indices $(0,0)$, $(0,1)$, $(1,0)$, $(1,1)$.

# %% tags=["exercise", "raises-exception"] slide="skip"
wrapped = ...

exercises.check("wrapped", wrapped)

# %% [markdown] slide="slide"
# ## It always works
#
# Nothing here depended on delays. With two layers of two weights, and any basis matrices at all,
#
# $$\begin{aligned}
# M_0(h_0)\, M_1(h_1) &= (h_{0,0} B_{0,0} + h_{0,1} B_{0,1})\,(h_{1,0} B_{1,0} + h_{1,1} B_{1,1}) \\
# &= \sum_{i_0, i_1} h_{0,i_0} h_{1,i_1}\; B_{0,i_0} B_{1,i_1}.
# \end{aligned}$$
#
# Each of the four terms is an entry of $P(h)$ times a matrix that contains no weight.
#
# > **The tensorial lifting (the paper, equation 8).** For any layers $M_0, \dots, M_{K-1}$ there is exactly one linear map $\mathcal A$, from tensors to matrices, such that
# > $$M_0(h_0) \cdots M_{K-1}(h_{K-1}) = \mathcal A\,P(h) \quad\text{for all } h.$$

# %% [markdown] slide="slide"
# *Proof.* Write $e_i$ for the tensor with a single 1, at the index $i$ (no relation of the noise $e$). These tensors are a basis, so a linear map is
# fixed by what it does to them.
#
# 1. Write each layer in its basis matrices, and multiply out. There is one term for each index:
#    $$M_0(h_0) \cdots M_{K-1}(h_{K-1}) = \sum_i P(h)_i\; B_{0,i_0} \cdots B_{K-1,i_{K-1}}.$$
# 2. Let $\mathcal A$ send $e_i$ to the matrix $B_{0,i_0} \cdots B_{K-1,i_{K-1}}$. Since $P(h) = \sum_i P(h)_i\, e_i$, the sum in step 1 is $\mathcal A\,P(h)$.
# 3. There is no other choice. Let each layer $h_k$ have a single 1, at $i_k$. Then $P(h) = e_i$, so $\mathcal A\, e_i$ has to be
#    the product of that network, which is the matrix of step 2. ∎
#
# Step 3 is worth remembering: **to find a column of the lifting, switch on one weight in each layer.**

# %% [markdown] slide="slide"
# Here are three layers of random rectangular basis matrices, with different numbers of weights.

# %%
rng = np.random.default_rng(0)
shapes = [(2, 5, 3), (4, 3, 6), (3, 6, 2)]  # (weights, rows, columns)
net = dr.StructuredNetwork([rng.normal(size=shape) for shape in shapes])
g = [rng.normal(size=size) for size in net.sizes]

print("the lifting has shape", net.lifting().shape)
np.allclose(net.lifting() @ dr.segre(g).ravel(), net.product(g).ravel())

# %% [markdown]
# The non-linearity has not vanished. It has moved into $P$, which is the same for every wiring and which we understand. The price is size: 9 weights have become 24 unknowns.

# %% [markdown] slide="skip"
# ### Exercise 4.2: The lifting without sympy (core)
#
# Turn the proof into NumPy. `layers[k]` is an array of shape $(S_k, \text{rows}, \text{columns})$, and `layers[k][i]` is $B_{k,i}$. The shapes may differ from layer to layer. Return $\mathcal A$ for any number of layers (even one), with rows and columns in the order of `.ravel()`.


# %% tags=["exercise", "raises-exception"] slide="skip"
def lifting_of(layers):
    return ...


exercises.check("lifting_of", lifting_of)

# %% [markdown] slide="slide"
# ## What the data cannot see
#
# Recovery now has two steps: solve the linear system $\mathcal A\,T = X$ for a tensor $T$, then read the layers from its fibres, as in lesson 1. For the spread network the columns of $\mathcal A$ are independent, so the system has one solution.

# %%
import sympy as sp  # in case your answer used this name for scipy.sparse

tiny = ([2, 1], [1, 3])
T = sp.Matrix(symbolic.tensor([2, 2]))  # four unknowns


def solve(name):
    data = sp.Matrix(two_chains[name].product(tiny).astype(int).ravel())
    return T.subs(sp.solve(two_liftings[name] * T.reshape(4, 1) - data, list(T)))


sp.Tuple(solve("spread"), solve("crowded"))

# %% [markdown]
# On the left is $P(h)$, as we hoped. On the right, the crowded network leaves a whole line of solutions.

# %% [markdown] slide="slide"
# The direction of that line is the **null space** of $\mathcal A$, the set of tensors that it sends to zero. We write it $\operatorname{Ker} \mathcal A$. Here it is spanned by one tensor $Z$. Every $P(h) + tZ$ fits the data. But most tensors are not networks: a solution must also have rank 1, so its determinant must vanish.
#
# **Predict.** How many points of the line are networks?

# %% slide="fragment"
(direction,) = two_liftings["crowded"].nullspace()
Z, t = direction.reshape(2, 2), sp.Symbol("t")
assert symbolic.kernel(two_liftings["crowded"], [2, 2]) == [sp.Array(Z)]  # "kernel" as in Ker

line = sp.Matrix(symbolic.segre(tiny)) + t * Z
sp.Eq(sp.Determinant(line), line.det().factor(), evaluate=False)

# %% slide="slide"
draw.line_of_solutions(dr.segre(tiny), Z)

# %% [markdown]
# Exactly two. At $t = 0$ is the truth. At $t = 5$ is its transpose, the network with its layers swapped. Lesson 0 found this twin by factorising a polynomial; the lifting finds it without knowing that layers are polynomials.

# %% [markdown] slide="slide"
# The general rule is just the linearity of $\mathcal A$: we have $\mathcal A\,P(h) = \mathcal A\,P(g)$ exactly when $\mathcal A$ sends the difference to zero.
#
# > **One product, two networks (a consequence of the lifting).** Two networks have the same product if and only if
# > ${P(h) - P(g) \in \operatorname{Ker} \mathcal A}$.
#
# A wiring is called **identifiable** if that happens only when $P(h) = P(g)$, so that exact data always determine the
# class. The spread network is identifiable, because its null space is $\{0\}$. The crowded one is not.
#
# But a null space is not always fatal. It does harm only if it contains a non-zero *difference of two networks' tensors*,
# and most tensors of a large network are no such difference. Exercise 4.4 asks you for an example.

# %% [markdown] slide="skip"
# ### Exercise 4.3: A twin by hand (core)
#
# The chain `dr.conv_chain(4, [[0, 1, 2], [0, 1]])` with $h = ((1, 3, 2), (1, 3))$ has the response $(1, 6, 11, 6)$. Its layers differ in size, so you cannot swap them. Find a network in another class with the same response.

# %% tags=["exercise", "raises-exception"] slide="skip"
twin = [[..., ..., ...], [..., ...]]

exercises.check("twin", twin)

# %% [markdown] slide="skip"
# ### Exercise 4.4: A harmless null space (core)
#
# Two layers have three weights each, and $\operatorname{Ker} \mathcal A$ is spanned by one non-zero $3 \times 3$ matrix $Z$. Choose $Z$ so that no two classes have the same product.

# %% tags=["exercise", "raises-exception"] slide="skip"
harmless = ...

exercises.check("harmless", harmless)

# %% [markdown] slide="slide"
# ## Three layers
#
# Our `read_lifting` never assumed that $K = 2$. Stack three crowded layers.
#
# **Predict.** $P(h)$ now has eight entries. How many different total delays are there for them to land on?

# %% slide="fragment"
h3 = symbolic.parameters([2, 2, 2])
X3 = layer_matrix(h3[0], [0, 1]) * layer_matrix(h3[1], [0, 1]) * layer_matrix(h3[2], [0, 1])
deep = dr.conv_chain(4, [[0, 1]] * 3)
assert package_agrees(read_lifting(X3, h3), deep)

sp.MatMul(read_lifting(X3[:, 0], h3), all_monomials(h3))

# %% [markdown] slide="slide"
# Four, shared out as 1, 3, 3, 1: row $j$ adds up the entries with $i_0 + i_1 + i_2 = j$. The rank is 4, so half of the eight dimensions are lost. Delays commute, so reordering the layers should give twins.

# %%
orders = list(itertools.permutations([(2, 1), (1, 3), (1, -2)]))

print("null space:", len(read_lifting(X3, h3).nullspace()), "dimensions")
print("different tensors: ", len({symbolic.segre(order) for order in orders}))
print("different products:", len({symbolic.product(deep, order) for order in orders}))

# %% [markdown]
# Six classes share one product. Depth makes crowding worse: with $K$ such layers, $2^K$ entries compete for at most $K + 1$ delays. The next lesson builds deep networks that avoid this.
#
# The gallery draws a lifting, and under it one tensor $Z$ from a basis of its null space, laid out in a row.

# %% slide="slide"
draw.LiftingGallery()

# %% [markdown] slide="notes"
# Multiply each framed column by the entry of $Z$ beneath it and add: the sum is zero. Blank cells are zeros.
#
# - Set **network** to *spread*, and then to *crowded*. How can you tell from the columns alone which has a null space?
# - Choose *crowded, three layers*, and step through the **null vector** slider. What do two framed indices always have in common?
#
# The other networks in the list belong to the optional section.

# %% [markdown] slide="slide"
# ## Optional: three old problems in one form
#
# **Compressed sensing** is $K = 1$. We observe $X = \Phi h_0$ for a known matrix $\Phi$ with more columns than rows. Then $P(h) = h_0$ and $\mathcal A = \Phi$. There is always a null space, and the hope is that $h_0$ has few non-zero entries.

# %%
Phi = sp.Matrix([[1, 0, 0, 1, 1], [0, 1, 0, 1, -1], [0, 0, 1, 1, 2]])
h1 = symbolic.parameters([5])

read_lifting(Phi * h1[0], h1)

# %% [markdown] slide="slide"
# **Low-rank factorisation** is $K = 2$ with no structure: $X = UV$, where $U$ has $r$ columns, $V$ has $r$ rows, and every entry is a weight. Take $X$ of size $3 \times 3$ and $r = 2$.
#
# **Predict.** $P(h)$ holds all 36 products of an entry of $U$ with an entry of $V$. Do they all appear in $UV$?

# %% slide="fragment"
uv = symbolic.parameters([6, 6])
factorisation = read_lifting(uv[0].reshape(3, 2) * uv[1].reshape(2, 3), uv)
assert package_agrees(factorisation, dr.examples.low_rank(3, 3, 2))

unused = np.count_nonzero([factorisation[:, i].is_zero_matrix for i in range(36)])
print(f"shape {factorisation.shape}, zero columns: {unused}")

# %% [markdown]
# Half do not, because column $j$ of $U$ only ever meets row $j$ of $V$. And this null space does harm: $UV = (UG)(G^{-1}V)$ for every invertible $G$, which is far more freedom than rescaling.

# %% [markdown] slide="slide"
# **Blind deconvolution** asks for both a signal and the blur that smeared it, given only their convolution. Each is assumed to lie in a known subspace. Below, on six samples, the blur has three taps and the signal is constant on three blocks of two.

# %%
blurs = np.eye(6, 3, dtype=int)  # the columns span the possible blurs
blocks = np.repeat(np.eye(3, dtype=int), 2, axis=0)  # and these the possible signals

b = symbolic.parameters([3, 3])
blur, signal = blurs * b[0], blocks * b[1]
blurred = [np.sum([blur[j] * signal[(i - j) % 6] for j in range(6)]) for i in range(6)]

deblurring = dr.examples.blind_deconvolution(blurs, blocks)
assert package_agrees(read_lifting(blurred, b), deblurring)
read_lifting(blurred, b)

# %% [markdown]
# Column $(i_0, i_1)$ is block $i_1$ delayed by $i_0$ samples. A block delayed by two samples is the next block, so some columns repeat.
#
# Scroll back to the gallery, which has these three liftings too.
#
# - Compare **low rank, r = 1** with **r = 2**. The first lifting is the identity. In the second, find two different kinds of null vector.
# - In **blind deconvolution**, find the null vector that involves more than two columns.

# %% [markdown] slide="skip"
# ### Exercise 4.5: Every linear map is a lifting (challenge)
#
# Are liftings special matrices? Given any array `C` of shape $(n, S_0, S_1)$, build a two-layer network whose product is the column with entries $\sum_{i,j} C_{l,i,j}\,h_{0,i}\,h_{1,j}$, for $l = 0, \dots, n-1$. Return its two arrays of basis matrices, as in Exercise 4.2.


# %% tags=["exercise", "raises-exception"] slide="skip"
def realise(C):
    return ...


exercises.check("realise", realise)

# %% [markdown] slide="slide"
# ## Optional: networks that are not quite linear
#
# Networks in practice are not linear. Between layers they apply $\operatorname{relu}(z) = \max(z, 0)$ to each entry, or *unit*. But that just multiplies the entry by 1 (the unit is *on*) or by 0 (*off*). The list of these choices is the **activation pattern**.
#
# Take $y = W_0 \operatorname{relu}(W_1 x)$ with two units. Fix the input $x$, and vary the first weight in each row of $W_1$.

# %% slide="slide"
W0, W1, x = np.array([[2, 1]]), np.array([[1, 1], [-1, -1]]), np.array([2, 1])
draw.activation_regions([W0, W1], x)

# %% [markdown]
# The dashed lines, where a unit switches, cut this slice of the weights into four regions. Inside each the level lines are straight. Our network is the dot: unit 0 on, unit 1 off.

# %% [markdown] slide="slide"
# Within a region, relu is the fixed diagonal matrix with entries $a_0, a_1 \in \{0, 1\}$. So $y = Xx$ with $X = W_0 \operatorname{diag}(a_0, a_1)\,W_1$, a product of layers that are linear in their weights. It has a lifting.

# %%
w, a = symbolic.parameters([2, 4]), sp.symbols("a_0:2")
gated = read_lifting(w[0].T * sp.diag(*a) * w[1].reshape(2, 2), w)

piece, weights = dr.examples.relu_pattern([W0, W1], x)
assert package_agrees(gated.subs({a[0]: 1, a[1]: 0}), piece)
assert np.allclose(piece.product(weights) @ x, W0 @ np.maximum(W1 @ x, 0))
gated

# %% [markdown]
# The pattern changes $\mathcal A$ and leaves $P$ alone. A unit that is off zeroes its columns, so its weights cannot be seen.
#
# That a ReLU network is made of linear pieces is the paper's reason for studying linear networks. The argument has limits: the pattern depends on the input as well as the weights, and a result about one piece does not compare networks in different pieces.

# %% [markdown] slide="skip"
# Another common ingredient breaks the rule that a layer is linear in its weights. Add a *skip connection*, so that layer 0 becomes $I + M_0(h_0)$, and terms appear with no weight from that layer. Our `read_lifting` would not notice; the package's `symbolic.lifting` checks every term.

# %% slide="skip"
h = symbolic.parameters([2, 2])
X = layer_matrix(h[0], [0, 1]) * layer_matrix(h[1], [0, 1])
assert symbolic.lifting(X, h) == two_liftings["crowded"]

try:
    symbolic.lifting((sp.eye(4) + layer_matrix(h[0], [0, 1])) * layer_matrix(h[1], [0, 1]), h)
except ValueError as error:
    print(error)

# %% [markdown] slide="skip"
# The remedy is to make $I$ one more basis matrix, whose weight happens to be 1.

# %% [markdown] slide="skip"
# ## A proof to write
#
# This does not need the optional material.
#
# ### Exercise 4.6: Who has a twin? (written proof)
#
# In the crowded network, $\operatorname{Ker} \mathcal A$ is spanned by $Z = \begin{pmatrix} 0 & -1 \\ 1 & 0 \end{pmatrix}$. Let neither layer of $h$ be zero.
# Prove that $h$ has exactly one twin, up to rescaling, unless its two layers are proportional. Then it has none.

# %% [markdown] tags=["exercise"] exercise="crowded_twins" slide="skip"
# *Write your proof here.*

# %% [markdown] slide="skip"
# <details><summary>Hint</summary>
#
# Do with letters what the lesson did with numbers: find the roots of $\det(P(h) + tZ)$.
#
# </details>
#
# <details><summary>Model answer</summary>
#
# 1. Write $T = P(h)$. The tensors with the same product are $T + tZ$, for real $t$. None is zero, since a non-zero
#    multiple of $Z$ has rank 2 and $T$ has rank 1.
# 2. Since $\det T = 0$, we get $\det(T + tZ) = T_{00} T_{11} - (T_{01} - t)(T_{10} + t)$, which is $t\,\big(t - (T_{01} - T_{10})\big)$.
# 3. So the line has rank 1 at $t = 0$ and at $t = T_{01} - T_{10}$, and nowhere else. By lesson 1, each tensor of rank 1 is one class.
# 4. The two values of $t$ coincide when $h_{0,0}\, h_{1,1} = h_{0,1}\, h_{1,0}$, which says that the layers are proportional. ∎
#
# </details>

# %% [markdown] slide="slide"
# ## Recap
#
# - Every product of structured layers is $X = \mathcal A\,P(h)$. The weights are all in $P(h)$, and the wiring is all in $\mathcal A$.
# - The column of $\mathcal A$ at the index $i$ is the product of the basis matrices that $i$ picks.
# - Two classes share a product exactly when $P(h) - P(g)$ lies in $\operatorname{Ker} \mathcal A$.
# - So whether layers can be recovered is a question about one matrix, which is known before any data are.

# %% slide="skip"
exercises.progress()

# %% [markdown] slide="skip"
# **Further reading.** Ali Ahmed, Benjamin Recht and Justin Romberg, *Blind deconvolution using convex programming*
# (IEEE Transactions on Information Theory 60, 2014), lift a problem with two layers, and then solve it. The paper
# extends the lifting to any depth.
#
# **Next,** on every route, we build the lifting of a network that people really use: [5. Haar trees](05_haar_trees.ipynb).
