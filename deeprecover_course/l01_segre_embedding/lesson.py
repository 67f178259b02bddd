# %% [markdown] slide="slide"
# # 1. The Segre embedding
#
# Our engineer wants the weights of each stage of her monitor. But double one stage and halve the next, and
# no experiment will ever notice. So before asking whether data can give the layers back, we must ask:
# **what is there to give back?**
#
# **Builds on:** the two tiny networks of [lesson 0](00_start_here.ipynb). From outside the course: the rank
# and the determinant of a matrix. We use sympy, Python's library for algebra, and explain what it does.
#
# **You will:**
#
# - discover the table of products $P(h)$, which forgets rescaling and nothing else;
# - make sympy find the equations that these tables satisfy;
# - read the layers back from a table, and prove that this always works.
#
# **Time:** about 80 minutes, and 40 more for the optional section.

# %% [markdown] slide="skip"
# **To start, or to resume** another day, choose *Run ▸ Run All Cells*: that wakes the widgets and rechecks your saved answers. **To hand in,** do the same, save, and send this `.ipynb` file.

# %% slide="skip"
import itertools

import numpy as np
import sympy as sp

import deeprecover_nb as dr
from deeprecover_course.l01_segre_embedding import draw, exercises
from deeprecover_nb import symbolic

# %% [markdown] slide="slide"
# ## A change that no data can see
#
# Our tiny network has two layers of two weights, $h_0 = (2, 1)$ and $h_1 = (1, 3)$. In its *spread* wiring, layer 0 returns twice its input plus the input delayed by one step. Layer 1 returns its input plus three times the input delayed by two steps. Send in a single pulse, and four numbers come out: the *response*.
#
# **Predict.** Which of these four sets of weights give the same response?

# %% slide="fragment"
spread = dr.conv_chain(4, [[0, 1], [0, 2]])  # the signal length, then each layer's delays
tiny = ([2, 1], [1, 3])

for g in [tiny, ([4, 2], [0.5, 1.5]), ([-2, -1], [-1, -3]), ([-2, -1], [1, 3])]:
    print(f"{g!s:22} -> {spread.impulse_responses(g)[0]}")

# %% [markdown] slide="slide"
# The first three. The output is linear in each layer, so a factor $\lambda$ in one layer cancels a factor $1/\lambda$ in another, whatever the wiring. The fourth changes just one sign, and that shows.
#
# In general there are $K$ layers $h = (h_0, \dots, h_{K-1})$. Each is a vector of $S$ real weights (the paper says *parameters*), and $h_{k,i}$ is weight $i$ of layer $k$. We count from 0, as Python does; the paper, by Malgouyres and Landsberg, counts from 1.
#
# > **Classes (the paper, Section 2).** Let $h$ and $g$ have no zero layer. They are *equivalent* if $h_k = \lambda_k g_k$ for every $k$, with numbers such that $\lambda_0 \lambda_1 \cdots \lambda_{K-1} = 1$. The *class* $[h]$ is the set of all $g$ equivalent to $h$. We call each of them a **rescaling** of $h$.

# %% slide="slide"
draw.rescalings(tiny, factors=[1, 2, 1 / 2, -1])

# %% [markdown]
# Matching markers make one member of the class. Each layer keeps its line, and as one moves out the other moves in. Neither can cross the origin, so this class comes in two separate pieces, $\lambda > 0$ and $\lambda < 0$. The most that we can hope to recover is the class.

# %% [markdown] slide="skip"
# ### Exercise 1.1: A network in disguise (warm-up)
#
# Add a third layer: `h = [[2, 1], [1, 3], [1, -2]]`. Give a member of its class in which *every* layer has changed and the very first weight is negative.

# %% tags=["exercise", "raises-exception"] slide="skip"
disguise = [[..., ...], [..., ...], [..., ...]]

exercises.check("disguise", disguise)

# %% [markdown] slide="slide"
# ## What survives a rescaling
#
# A class is an awkward thing to compute with. We would prefer a list of numbers that is the same for all its members. Let us search for some: give sympy four unknown weights, list every *monomial* (a product of weights, such as $h_{0,0}^2\,h_{1,1}$) with up to three factors, and keep those that rescaling leaves alone.
#
# **Predict.** Does $h_{0,0}\,h_{0,1}$ survive? Does $h_{0,0}\,h_{1,1}$?

# %% slide="fragment"
h = symbolic.parameters([2, 2])  # two columns of symbols
weights = [*h[0], *h[1]]
lam = sp.Symbol("lambda", nonzero=True)
rescale = {w: lam * w for w in h[0]} | {w: w / lam for w in h[1]}

monomials = list(sp.itermonomials(weights, max_degrees=3, min_degrees=1))
print(len(monomials), "monomials tried. The survivors:")
sp.FiniteSet(*[m for m in monomials if m.subs(rescale) == m])

# %% [markdown] slide="slide"
# Four out of 34, and each takes one weight from each layer. A monomial with $a$ factors from layer 0 and $b$ from layer 1 is multiplied by $\lambda^{a-b}$, so it survives only if $a = b$. Its factors can then be paired off, one from each layer. So longer monomials bring only products of these four. They form a multiplication table:

# %%
h[0] * h[1].T

# %% [markdown] slide="slide"
# With three layers the table becomes a block of numbers. An array with $K$ axes is called a *tensor*, and a list $i = (i_0, \dots, i_{K-1})$ that picks one of its entries is an *index*: it gives a *position* $i_k$ along each axis $k$.
#
# > **The Segre embedding (the paper, equation 5).** $P(h)$ is the tensor of all products of one weight from each layer:
# > $$P(h)_i = h_{0,i_0}\, h_{1,i_1} \cdots h_{K-1,i_{K-1}}.$$
# > We also write $P(h) = h_0 \otimes \dots \otimes h_{K-1}$. A non-zero tensor of this form has *rank 1*.
#
# With two layers, $P(h)$ is a column times a row, and that is just what rank 1 means for a matrix. The map is named after the geometer Corrado Segre.


# %%
def P(layers):
    tensor = np.array(1)
    for layer in layers:
        tensor = np.multiply.outer(tensor, list(layer))  # one more axis
    return tensor


tiny = ([2, 1], [1, 3])
assert np.array_equal(P(tiny), dr.segre(tiny))
P(tiny)

# %% [markdown] slide="slide"
# Those are the four numbers of the response, read down the columns. Remember that; we shall come back to it.
#
# Our `P` works on symbols too. Multiply three layers by *any* three numbers, and see what happens to each of the eight entries (shown as two $2 \times 2$ slices).

# %%
h3 = symbolic.parameters([2, 2, 2])
factors = sp.symbols("lambda_0:3")
scaled = [factor * layer for factor, layer in zip(factors, h3, strict=True)]

assert sp.Array(P(h3)) == symbolic.segre(h3)
sp.Array(P(scaled) / P(h3))

# %% [markdown]
# Every entry is multiplied by the product of the factors. If that is 1, nothing moves: **$P$ is constant on each class.** In the widget, layer 0 is multiplied by $\lambda$ and the last layer by $1/\lambda$.

# %% slide="slide"
draw.Rescaling()

# %% [markdown] slide="notes"
# Rings mark the values before the change, and dots the values after it. On the left the dots have left their rings; on the right they have not.
#
# - Slide **λ**, then tick **use −λ**. Does anything on the right move?
# - Untick **compensate in the last layer**. Which single setting now leaves $P(h)$ still?
# - Compensate again, put **λ** back to 2, and raise $K$ and $S$ to 4. Sixteen weights hold 256 products in place; the picture shows a sample.

# %% [markdown] slide="slide"
# ## Which tables can occur?
#
# Sixteen weights cannot produce every list of 256 numbers. Even our $2 \times 2$ table may be constrained. Call its entries $T_{i,j}$, write down the four equations $T_{i,j} = h_{0,i}\,h_{1,j}$, and *eliminate the weights*.
#
# For linear equations we would use Gaussian elimination. It rewrites a system, without changing its solutions, as a staircase in which each line has fewer unknowns than the one above. Polynomial equations have such a staircase too, called a **Gröbner basis**, and sympy can compute it. We list the weights first, so that they are the first to go.
#
# You need not know how it is computed. We use one classical fact, the *Elimination Theorem*: every polynomial relation among the $T_{i,j}$ follows from the lines that contain no weight, by multiplying them by polynomials and adding.
#
# **Predict.** Look at the table with rows $(2, 6)$ and $(1, 3)$. What relation will sympy find?

# %% slide="slide"
T = np.array(symbolic.tensor([2, 2]).tolist())  # a table of symbols
system = list((T - P(h)).flat)  # each expression stands for "... = 0"

basis = sp.groebner(system, *weights, *T.flat, order="lex")
draw.elimination(basis.exprs, weights)

# %% [markdown]
# Read downwards, and watch the weights disappear. The last line has none: it is the **determinant** of $T$. Nobody told sympy about matrices, yet it has found that the rows of a multiplication table are proportional.

# %% [markdown] slide="slide"
# ## Three layers, nine equations
#
# A $2 \times 2 \times 2$ tensor is a cube with a number at each corner.
#
# **Predict.** Each of its six faces is a multiplication table, so we expect six determinants. Will there be anything else?

# %% slide="fragment"
T3 = np.array(symbolic.tensor([2, 2, 2]).tolist())
weights3 = [w for layer in h3 for w in layer]

basis3 = sp.groebner(list((T3 - P(h3)).flat), *weights3, *T3.flat, order="lex")
relations = [p for p in basis3 if not p.has(*weights3)]
sp.Matrix(relations)

# %% [markdown] slide="slide"
# Nine. In six of them the position along one axis is the same throughout, as it is along the last in $T_{0,0,0}\,T_{1,1,0} - T_{0,1,0}\,T_{1,0,0}$. Those are the faces. The other three cut through the middle: they say that all four pairs of opposite corners of the cube have the same product. Here is one of each kind, on numbers.

# %%
cube = P([[2, 1], [1, 3], [1, -2]])
draw.cube_minors(cube)

# %% [markdown]
# In each shaded rectangle, the ends of the solid diagonal and the ends of the dashed one have the same product. Both products use the same six weights, shared out differently.

# %% [markdown] slide="slide"
# One idea covers both kinds. The $k$-th **flattening** of a tensor is the matrix whose row $j$ lists all the entries with $i_k = j$. For $P(h)$, that row is $h_{k,j}$ times a list that does not depend on $j$. So the rows are proportional, and every $2 \times 2$ *minor* (the determinant of two rows and two columns) is zero. Here is flattening 1 of the cube: its top row has $i_1 = 0$, and its bottom row $i_1 = 1$.

# %%
flattenings = [sp.Matrix(np.moveaxis(T3, k, 0).reshape(2, 4)) for k in range(3)]
flattenings[1]

# %% [markdown]
# Do the minors say all that sympy found? Two systems of linear equations are equivalent when elimination reduces them to the same staircase, and the same is true of polynomials and their Gröbner bases. We can test the package's list in the same way.

# %%
minors = [
    F[:, list(pair)].det() for F in flattenings for pair in itertools.combinations(range(4), 2)
]

for name, equations in [("minors", minors), ("package", symbolic.equations([2, 2, 2]))]:
    same = sp.groebner(equations, *T3.flat, order="lex").exprs == relations
    print(f"{name}: {len(equations)} equations, equivalent to our nine: {same}")

# %% [markdown] slide="skip"
# ### Exercise 1.2: Six faces are not enough (core)
#
# Find a $2 \times 2 \times 2$ tensor whose six faces all have determinant zero, but which is not $P(h)$ for any $h$. Give it as nested lists or as an array.

# %% tags=["exercise", "raises-exception"] slide="skip"
impostor = ...

exercises.check("impostor", impostor)

# %% [markdown] slide="slide"
# ## Reading the layers back
#
# Two doubts remain. Is every solution of the equations really some $P(h)$? And might $P$ forget *more* than the rescaling? One construction settles both.
#
# Choose a non-zero entry, the *pivot*. Moving from it along just one axis traces out a **fibre**: in a matrix, the pivot's column or its row.

# %%
draw.fibres(dr.segre([[1, 2, -1, 3], [2, 1, 3, -2, 4]]), pivot=(1, 1))

# %% [markdown]
# Each missing entry makes a rectangle with the boxed pivot and two shaded entries, and that minor must vanish. At the top left, for instance, $? \times 2 = 1 \times 4$. The shaded column and row are multiples of the two layers.

# %% [markdown] slide="slide"
# > **The inverse of $P$ (classical).** A non-zero tensor $T$ is some $P(h)$ if and only if all $2 \times 2$ minors of its flattenings vanish. In that case, if $T_p \neq 0$ and $f_0, \dots, f_{K-1}$ are the fibres through the index $p$, then
# > $$T = \frac{f_0 \otimes \dots \otimes f_{K-1}}{T_p^{\,K-1}},$$
# > and the $h$ with $P(h) = T$ form exactly one class.

# %% [markdown] slide="skip"
# The proof rests on one move. A minor of flattening $k$ has two entries $T_i$ and $T_j$ on one diagonal. On
# the other diagonal stand the entries whose indices are $i$ and $j$ *with their positions along axis $k$ exchanged*. So
# "the minors vanish" says just this: **two indices may swap along any one axis, and the product of their entries
# stays the same.**
#
# Let us use it on the cube, with the pivot $p = (0,0,0)$, to find the far corner $T_{1,1,1}$. Three times we
# bring in a fresh copy of the pivot, and swap with it along one axis:
#
# | Axis | The rule | On our cube |
# |:-:|:-:|:-:|
# | 0 | $T_{1,1,1}\, T_{0,0,0} = T_{0,1,1}\, T_{1,0,0}$ | $(-6) \cdot 2 = (-12) \cdot 1$ |
# | 1 | $T_{0,1,1}\, T_{0,0,0} = T_{0,0,1}\, T_{0,1,0}$ | $(-12) \cdot 2 = (-4) \cdot 6$ |
# | 2 | $T_{0,0,1}\, T_{0,0,0} = T_{0,0,0}\, T_{0,0,1}$ | $(-4) \cdot 2 = 2 \cdot (-4)$ |
#
# Each swap moves the first index one step nearer to the pivot, and leaves behind an entry of a fibre.
# Together they give $T_{1,1,1}\, T_{0,0,0}^{\,2} = T_{1,0,0}\, T_{0,1,0}\, T_{0,0,1}$, or $(-6) \cdot 4 = 1 \cdot 6 \cdot (-4)$.

# %% [markdown] slide="skip"
# *Proof.* We have seen that the minors of $P(h)$ vanish. Now suppose that those of $T$ do, and take any
# index $i$. Write $f_{k,j}$ for entry $j$ of the fibre $f_k$: it is $T$ at the index $p$ with $p_k$ replaced by $j$.
#
# 1. Swap $i$ and $p$ along axis 0. That gives $T_i\, T_p = T_{i'}\, f_{0,i_0}$, where $i'$ is $i$ with $p_0$
#    in place of $i_0$.
# 2. Multiply by $T_p$ again, and swap $i'$ and $p$ along axis 1; and so on. After $K$ swaps every
#    position of $i$ has become that of $p$. So $T_i\, T_p^K = T_p\, f_{0,i_0} \cdots f_{K-1,i_{K-1}}$.
# 3. Divide by $T_p^K$, which is not zero. That is the formula. It shows that $T = P(h)$, for
#    $h = (f_0,\, f_1/T_p,\, \dots,\, f_{K-1}/T_p)$.
# 4. Let also $T = P(g)$. Along the fibre $f_k$ only the weight from layer $k$ varies, so $f_k$ is a multiple of
#    $g_k$. It is a non-zero multiple, since it contains $T_p$. Hence $h_k = \lambda_k g_k$ for some numbers $\lambda_k$.
# 5. Then $T = P(h) = \lambda_0 \cdots \lambda_{K-1}\, P(g) = \lambda_0 \cdots \lambda_{K-1}\, T$. As $T \ne 0$, the product of the
#    $\lambda_k$ is 1, and $g$ is in the class of $h$. ∎
#
# The proof is an algorithm. We pivot on the entry of largest size, so as not to divide by a small number.


# %% slide="slide"
def layers_of(tensor):
    p = np.unravel_index(np.abs(tensor).argmax(), tensor.shape)
    fibres = [tensor[(*p[:k], slice(None), *p[k + 1 :])] for k in range(tensor.ndim)]
    return [fibres[0], *[fibre / tensor[p] for fibre in fibres[1:]]]


cube = dr.segre([[2, 1], [1, 3], [1, -2]])
found = layers_of(cube)
assert np.allclose(dr.segre(found), cube)
np.round(found, 3)

# %% [markdown]
# We built this cube from $(2, 1)$, $(1, 3)$ and $(1, -2)$, and got those layers back multiplied by $-6$, $1/3$ and $-1/2$. The product of these factors is 1: other weights, same class. This is why $P$ is called an *embedding*: **classes and rank-1 tensors correspond one to one.**
#
# The hypothesis $T \neq 0$ matters. If one layer is zero then $P(h) = 0$, and all trace of the other layers is lost. That is why classes exclude zero layers.

# %% [markdown] slide="skip"
# ### Exercise 1.3: Four corners give eight (core)
#
# Of a $2 \times 2 \times 2$ tensor of rank 1 you know only the `corner` ${T_{0,0,0} \neq 0}$ and its neighbours ${a = T_{1,0,0}}$, ${b = T_{0,1,0}}$ and ${c = T_{0,0,1}}$. Return the whole tensor.


# %% tags=["exercise", "raises-exception"] slide="skip"
def complete(corner, a, b, c):
    return ...


exercises.check("complete", complete)

# %% [markdown] slide="slide"
# ## Back to the monitor
#
# The spread network's response was $P(h)$ itself, so `layers_of` recovers the class from it. Now change the wiring: in the *crowded* network both layers use the delays 0 and 1.

# %%
crowded = dr.conv_chain(4, [[0, 1], [0, 1]])

tiny = ([2, 1], [1, 3])
for g in [tiny, tiny[::-1]]:  # the second has its layers swapped
    print(
        "P =",
        dr.segre(g).astype(int).tolist(),
        " crowded response:",
        crowded.impulse_responses(g)[0],
    )

# %% [markdown]
# The tensors differ, so these are two different classes, yet they have one response. The crowded network reports only the sum $6 + 1$ of two entries. They are twins. This loss is the fault of the wiring, and unlike rescaling it can be avoided. [Lesson 4](04_tensorial_lifting.ipynb) shows that every wiring is a linear measurement of $P(h)$.

# %% [markdown] slide="slide"
# ## Optional: how much room do rank-1 tensors take?
#
# The *dimension* of a curved set is the number of independent directions in which one can move within it: 1 for a curve, 2 for a surface.
#
# **Predict.** The cube has eight entries, made from six weights and bound by nine equations. What is the dimension of the set of rank-1 cubes?
#
# Eight minus nine is clearly wrong. Ask calculus instead. The *Jacobian* of $P$ is the matrix of its partial derivatives, with a row for each entry and a column for each weight. A small move $v$ of the weights changes $P(h)$ by about the Jacobian times $v$. So its rank counts the independent directions in which the weights can move $P(h)$.

# %% slide="fragment"
h3 = symbolic.parameters([2, 2, 2])
J = sp.Matrix(sp.flatten(symbolic.segre(h3))).jacobian([w for layer in h3 for w in layer])
print("rank", J.rank())
J

# %% [markdown] slide="slide"
# Six weights, but rank 4. Which two directions are wasted? Here is a basis of the null space, one vector a row, scaled to clear denominators.

# %%
sp.Matrix([(-h3[0][0] / v[0] * v).T for v in J.nullspace()])

# %% [markdown]
# The first row shrinks layer 0 and grows layer 1 at the same rate; the second does so with layers 0 and 2. They are the rescalings, seen close up.
#
# > **Dimension (classical).** At every $h$ with no zero layer, the Jacobian of $P$ has rank $K(S-1)+1$. This is the dimension of the set of rank-1 tensors.

# %% [markdown] slide="skip"
# *Proof.* We find all the moves $v = (v_0, \dots, v_{K-1})$ that the Jacobian sends to zero.
#
# 1. By the product rule, the Jacobian sends $v$ to a sum of $K$ tensors. The $k$-th is $P(h)$ with the layer
#    $h_k$ replaced by $v_k$.
# 2. Choose a pivot $p$, so that no $h_{k,p_k}$ is zero. Write $v_k = c_k h_k + w_k$, with $c_k$ chosen so that
#    $w_k$ is zero at $p_k$. The sum becomes $(c_0 + \dots + c_{K-1})\, P(h)$, plus the $K$ tensors with a $w_k$.
# 3. Suppose that the sum is zero. At the pivot every tensor with a $w_k$ vanishes, so $c_0 + \dots + c_{K-1} = 0$.
# 4. On the fibre $k$ through the pivot, the tensors with the other $w$'s vanish. What is left is a non-zero
#    multiple of $w_k$, so $w_k = 0$.
# 5. So the null space consists of the moves $v_k = c_k h_k$ whose $c_k$ add up to zero. It has dimension $K - 1$.
#    The Jacobian has $KS$ columns, so its rank is $KS - (K - 1)$. ∎
#
# The widget measures the rank at random layers of norm 1, by counting non-zero singular values.

# %% slide="slide"
draw.Dimension()

# %% [markdown] slide="notes"
# On the left, each cross is a direction lost to rescaling. On the right, note the logarithmic axis: the space of tensors grows exponentially with depth, and the rank-1 set only linearly.
#
# - Change $S$, then $K$. Which of them changes the number of crosses?
# - Set $K = 1$. Why is there no gap between the two curves there?
# - Set both to 5. So thin a set, of dimension 21 in 3125, is good news: we may not need to measure all of a tensor to know which rank-1 tensor it is.

# %% [markdown] slide="skip"
# ### Exercise 1.4: Counting equations (challenge)
#
# The quadratic forms in $T$ that vanish on every $P(h)$ make a vector space. We found its dimension to be 1 for $K = S = 2$, and 9 for $K = 3$, $S = 2$. Find a formula for all $K$ and $S$. (`sp.binomial` gives binomial coefficients.)


# %% tags=["exercise", "raises-exception"] slide="skip"
def count_equations(K, S):
    return ...


exercises.check("count_equations", count_equations)

# %% [markdown] slide="skip"
# ## A proof to write
#
# This does not need the optional material.
#
# ### Exercise 1.5: Nothing else survives (written proof)
#
# We searched only among monomials. Could a *sum* of monomials survive rescaling, although its terms do not?
# Take two layers, and a polynomial $F$ in their weights with $F(\lambda h_0, h_1/\lambda) = F(h_0, h_1)$ for all
# $h$ and all $\lambda \ne 0$. Prove that $F$ is a polynomial in the entries of $P(h)$.

# %% [markdown] tags=["exercise"] exercise="invariants" slide="skip"
# *Write your proof here.*

# %% [markdown] slide="skip"
# <details><summary>Hint</summary>
#
# Group the monomials of $F$ by the power of $\lambda$ that they pick up. A polynomial in $\lambda$ that vanishes at
# infinitely many values has only zero coefficients.
#
# </details>
#
# <details><summary>Model answer</summary>
#
# 1. Let $F_n$ collect the monomials that have $n$ more factors from layer 0 than from layer 1; $n$ may be
#    negative. Then $F(\lambda h_0, h_1/\lambda) = \sum_n \lambda^n F_n(h)$.
# 2. Fix $h$. By hypothesis, $\sum_n \lambda^n F_n(h) - F(h)$ is zero for every $\lambda \ne 0$. Times a high power of
#    $\lambda$, it is a polynomial with infinitely many roots, so all its coefficients are zero.
# 3. The constant term gives $F(h) = F_0(h)$, and this holds for every $h$.
# 4. A monomial of $F_0$ has equally many factors from each layer. Pair them off. Each pair is an entry of $P(h)$. ∎
#
# </details>

# %% [markdown] slide="slide"
# ## Recap
#
# - Rescaling the layers by numbers with product 1 changes no output. Only the class $[h]$ can be recovered.
# - $P(h) = h_0 \otimes \dots \otimes h_{K-1}$ records the class exactly. The fibres through any non-zero entry give it back.
# - A non-zero tensor has rank 1 exactly when the $2 \times 2$ minors of its flattenings vanish.
# - So "can we recover the layers?" has become "can we recover the tensor $P(h)$?"

# %% slide="skip"
exercises.progress()

# %% [markdown] slide="skip"
# **Further reading.** Section 2 of the paper sets out classes and $P$ in one page. Tamara Kolda and Brett Bader, *Tensor decompositions and applications* (SIAM Review 51, 2009),
# survey tensors, their flattenings and their rank.
#
# **Next,** on the short route: [4. Tensorial lifting](04_tensorial_lifting.ipynb), on how much of $P(h)$ a
# network shows. On the paper's route: [2. The geometry of rank one](02_rank_one_geometry.ipynb).
