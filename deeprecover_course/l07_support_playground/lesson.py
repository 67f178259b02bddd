# %% [markdown] slide="slide"
# # 7. The support playground
#
# Our engineer is asked to design the next monitor, so that its faults can always be traced. She may put the taps
# where she likes. **Which taps can be trusted, and how little does it take to spoil them?** For a convolutional
# network she can find out with a pencil.
#
# **Builds on:** paths, valid indices, slots and collisions from [lesson 5](05_haar_trees.ipynb). Part 1 needs nothing
# else, and is on the short route. Part 2 also needs [lesson 6](06_null_space_property.ipynb).
#
# **You will:**
# - in Part 1, move the taps of a Haar tree, see recovery hold or fail, and prove why;
# - in Part 2, compare the paper's test with its Definition 1, and find the best $\gamma$ by counting.
#
# **Time:** about 60 minutes for Part 1, 80 for Part 2, and 30 more for the optional section.

# %% [markdown] slide="skip"
# **To start, or to resume** another day, choose *Run ▸ Run All Cells*: that wakes the widgets and rechecks your saved answers. **To hand in,** do the same, save, and send this `.ipynb` file.

# %% slide="skip"
import itertools
from collections import Counter

import numpy as np

import deeprecover_nb as dr
from deeprecover_course.l07_support_playground import draw, exercises
from deeprecover_nb.widgets import Playground

# %% [markdown] slide="slide"
# ## Part 1. One tap is enough to spoil it
#
# Here is the Haar tree of depth 3, on signals of length $N = 16$. But now you choose the taps. Each two-tap edge offers
# *every* delay from 0 to 15, and you switch on those that may carry a weight. That choice is called the **support**. It starts
# with Haar's taps, $\{0, 2^k\}$ in layer $k$.
#
# The playground answers one question: *does $X$ give back the products of the weights along every path, whatever those weights
# are?* The answer depends on what the lifting sends to zero. So a yes is called the **per-path null space property**, or NSP.
#
# **Predict.** The first edge has the taps $\{0, 1\}$. Is it safer to add tap 2, next door, or tap 8, far away?

# %% slide="slide"
playground = Playground(brief=True)
playground

# %% [markdown] slide="slide"
# On the left are the taps, a row for each edge. On the right, each leaf of the tree runs into its
# row of slots, which count the valid indices that land there.
#
# - Click tap 2 in the first row. Some slots count 2, a path turns red, and the ringed taps show
#   why. At the bottom are two different networks with one output. **Undo**, and try tap 8.
# - **Reset**, and lower **N** one step at a time. When does the first slot overflow?
# - **Reset** again. Press **Perturb**, which moves one tap at random, then **Undo**, a few times. Some moves are
#   harmless. On the edge `d → root` all of them are: why?
# - Choose the preset **db2**, a wavelet in everyday use. At what depth does it first fail?

# %% [markdown] slide="skip"
# The playground is also a Python object. After any click, `playground.network` and
# `playground.family` (a list that holds your support) describe what is on the screen, so you can rerun this cell as you play. To
# keep a case or pass it on, use **Download**, in the playground's last row.

# %% slide="skip"
dr.check_nsp(playground.network, playground.family, per_path=True).status

# %% [markdown] slide="skip"
# ### Exercise 7.1: Room for one more (warm-up)
#
# Start from the preset **Haar**. Which single taps can be added to the first edge, `a → root`, so
# that the headline still says "holds"? Work it out on paper, then confirm it by clicking.

# %% tags=["exercise", "raises-exception"] slide="skip"
safe_taps = ...
exercises.check("safe_taps", safe_taps)

# %% [markdown] slide="slide"
# ## A collision is a repeat in an addition table
#
# Along one path, an index chooses a tap in each layer, and lands on the sum of those taps mod $N$.
# With two layers we can write down all the sums as a table.

# %%
spread_taps, crowded_taps = [[0, 1], [0, 2]], [[0, 1], [0, 1]]
draw.addition_tables(4, {"spread": spread_taps, "crowded": crowded_taps})

# %% [markdown] slide="slide"
# In the spread network all four sums differ. In the crowded one, $0 + 1 = 1 + 0$: two indices
# **collide**. That is the whole mechanism, and it takes only a few lines to look for it.


# %%
def landing_counts(n, taps):
    """How many indices of a chain land on each shift."""
    choices = np.array(list(itertools.product(*taps)))  # one tap from each layer
    return Counter((choices.sum(axis=1) % n).tolist())


print("spread: ", dict(landing_counts(4, spread_taps)))
print("crowded:", dict(landing_counts(4, crowded_taps)))

# %% [markdown] slide="slide"
# Every collision hands us a **witness**: two networks with one $X$, whose tensors differ at a valid index.
# Let $h$ have a single 1 in each layer, at the first index, and $g$ likewise at the second. One
# delays by 0 and then by 1, the other by 1 and then by 0.

# %%
spread, crowded = dr.conv_chain(4, spread_taps), dr.conv_chain(4, crowded_taps)
h, g = ([1, 0], [0, 1]), ([0, 1], [1, 0])
print("same X:", np.array_equal(crowded.product(h), crowded.product(g)))
print("P(h) - P(g) =\n", dr.segre(h) - dr.segre(g))

# %% [markdown]
# The tensors differ, and yet the data are the same. So no algorithm can tell $h$ from $g$, even without noise.

# %% [markdown] slide="skip"
# ### Exercise 7.2: A witness by hand (core)
#
# A chain has the taps $\{0, 1\}$, $\{0, 3\}$, $\{0, 7\}$, and $N = 11$. Without calling the package,
# find a pair `(h, g)` with the same $X$ and different tensors. Write each network as three kernels
# of two weights, such as `[[2, 1], [1, 3], [1, 0]]`.

# %% tags=["exercise", "raises-exception"] slide="skip"
witness = (..., ...)
exercises.check("witness", witness)

# %% [markdown] slide="slide"
# ## Collisions decide
#
# So one collision is enough to fail. And if there is none, we get more than we asked for: $X$ not only determines the products,
# but keeps them as far apart as they were. Write $X(h)$ for the matrix of the weights $h$.
#
# > **Collisions decide (after the paper's Propositions 2 and 3).** Fix a support of a convolutional network.
# > If two of its valid indices collide, there is a witness. If none do, then any $h$ and $g$ on the support have
# > $$\|X(h) - X(g)\|^2 = N \sum_{i \text{ valid}} \big(P(h)_i - P(g)_i\big)^2.$$

# %% [markdown] slide="slide"
# *Proof.*
#
# 1. The network with a single 1 in each layer, at a valid index, has for its $X$ that index's column of the lifting. By lesson 5, the
#    column depends only on the slot. So two colliding indices give two networks with the same $X$.
# 2. Now let nothing collide. Each slot then holds at most one valid index, so the response in that slot is the one product $P(h)_i$.
# 3. $X$ holds $N$ copies of each slot, one in each row. So the entries of $X(h) - X(g)$ are the differences $P(h)_i - P(g)_i$, each $N$
#    times, and zeros. Square them, and add. ∎
#
# For example, change the spread network's last weight from 3 to 4. Two products move, by 2 and by 1, so the right side is $4 \cdot 5 = 20$.

# %%
spread = dr.conv_chain(4, [[0, 1], [0, 2]])
change = spread.product([[2, 1], [1, 4]]) - spread.product([[2, 1], [1, 3]])
print("the left side:", np.sum(change**2).round(6))

# %% [markdown]
# So if noise moves $X$ a little, the products on the paths can move only a little. And each path's products are a rank-1 tensor,
# which gives back that path's kernels up to rescaling, as long as none of them is zero. Lesson 10 turns this into an error bar.

# %% [markdown] slide="slide"
# ## The paper's test: set every weight to 1
#
# A deep network has too many indices to list, but it can count them for us. If all the weights on the support are 1, then so are
# all their products, and each entry of the response is the number of indices in a slot. The **{0,1} test** is *passed* if no entry
# exceeds 1. These are the numbers in the playground's slots.
#
# It also shows how to design a network. With three taps a layer, space them 1, 3 and 9 apart. The layers then supply the digits of
# the shift in base 3, just as Haar's supply its binary digits. The popular spacings 1, 2 and 4 are too close.

# %%
for spacings in ((1, 3, 9), (1, 2, 4)):
    net = dr.conv_chain(27, [[0, d, 2 * d] for d in spacings])
    counts = net.impulse_responses(np.ones((3, 3)))[0].round().astype(int)
    print(spacings, "counts:", *counts, "  passed:", dr.overlap_test(net).passed)

# %% [markdown] slide="skip"
# ### Exercise 7.3: The test, by convolution (core)
#
# Write the test for a chain with one support, where `taps` has a list of integers for each layer.
# A tap may be negative, or `n` or more. Return `True` or `False`.
# `landing_counts` lists every index. Can you push an impulse through the
# all-ones layers instead?


# %% tags=["exercise", "raises-exception"] slide="skip"
def passes(n, taps):
    return ...


exercises.check("passes", passes)

# %% [markdown] slide="slide"
# ## Recap of Part 1
#
# - On one support, the per-path NSP holds exactly when no two valid indices collide. The {0,1} test finds that out.
# - Then close matrices $X$ have close products on every path. Otherwise there is a witness.
# - "Fails" is about the worst case: *some* two networks share an output. Your own weights need not be among them, and
#   [lesson 12](12_twins.ipynb) asks whether they are.
#
# **On the short route, stop here,** and go on to [10. Training, with error bars](10_training.ipynb).

# %% [markdown] slide="slide"
# ## Part 2. The test and Definition 1
#
# Lesson 6 defined the NSP for a whole family $\mathcal M$ of supports, and for all the entries of the tensor. How does that fit with Part 1?
# For a family, the paper runs the {0,1} test on $\mathcal S \cup \mathcal S'$, the union layer by layer, for every two of its supports.
#
# > **Proposition 2 (the paper, amended).** If the test is not passed, then the network with no constraint on its supports is not
# > identifiable. If it is passed, then on each $\mathcal S \cup \mathcal S'$:
# > 1. different paths write to different entries of $X$;
# > 2. the null space on the box consists of the tensors that vanish at its valid indices.
#
# Our amendment is in item 1, which the paper states for all the taps of the paths. The test can vouch only for those in $\mathcal S \cup \mathcal S'$.
#
# *Proof.* Apply Part 1 to the support $\mathcal S \cup \mathcal S'$. A collision gives a witness. Without one, each valid index has its own entries
# of $X$. That is item 1, and it means that a tensor is sent to zero exactly when it is zero at every valid index. ∎

# %% [markdown] slide="slide"
# In a chain every index is valid, so passing the test leaves no null space on the box.
#
# > **Proposition 3 (the paper).** If the network has one path and passes the test, then Definition 1 holds with $\gamma = 1$, and
# > $\sigma_{\mathcal M} = \sqrt N$.
#
# *Proof.* Proposition 1 gives $\gamma = 1$. Each column in the box has $N$ ones, in rows of its own. So the columns are orthogonal and of
# length $\sqrt N$, and every singular value is $\sqrt N$. ∎
#
# **Predict.** The spread network has $N = 4$ and four indices. What are the singular values of its lifting? And of the crowded network's?

# %% slide="fragment"
spread = dr.conv_chain(4, [[0, 1], [0, 2]])
crowded = dr.conv_chain(4, [[0, 1], [0, 1]])
for name, net in [("spread", spread), ("crowded", crowded)]:
    values = np.linalg.svd(net.lifting().toarray(), compute_uv=False)
    passed = dr.overlap_test(net).passed
    print(f"{name:8} passed: {passed!s:6} singular values: {values.round(3)}")

# %% [markdown]
# Each occupied slot gives one singular value, $\sqrt{N \times \text{count}}$. To see why, put 1 on the $c$ indices of a slot. This tensor has the
# norm $\sqrt c$, and the lifting turns it into $N$ copies of the number $c$, of norm $c\sqrt N$. Any tensor that sums to zero over the slot is
# sent to zero. So the crowded network has a $\sqrt 8$, and pays for it with a 0.

# %% [markdown] slide="slide"
# ## The Haar tree passes the test and fails Definition 1
#
# It is tempting to conclude that the test *is* Definition 1. The paper does not say so: Proposition 3
# asks for one path, and that hypothesis is needed.
#
# Take the tree of depth 2. Double the kernel that leaves node `a`, and halve the two that enter it.
#
# **Predict.** Does $X$ change? Does the tensor?

# %% slide="fragment"
tree = dr.haar_tree(4, depth=2)
h = tree.parameters([[2, 1], [3, -1], [1, 3], [4, -2], [5]])  # edges a, d, aa, ad, d_
g = tree.parameters([[4, 2], [3, -1], [0.5, 1.5], [2, -1], [5]])
print("test passed: ", dr.overlap_test(tree).passed)
print("same X:      ", np.array_equal(tree.product(h), tree.product(g)))
print("Definition 1:", dr.check_nsp(tree).status)

# %% slide="slide"
draw.two_tensors(tree, h, g)

# %% [markdown]
# The tensors differ, so $h$ and $g$ are a witness against Definition 1. But look *where* they differ (in bold): only on the hatched
# indices, whose edges form no path. Along every path the 2 and the $\frac12$ cancel, and nobody would call $g$ a different network.
# A tree simply has more harmless rescalings than $P$ allows for: one at each **inner node**, a node that is neither root nor leaf.

# %% [markdown] slide="slide"
# So we stop asking about the entries that the network never uses. This is the general form of Part 1's question.
#
# > **The per-path NSP (this course).** Discard the indices that $\mathcal A$ sends to zero, which here are the invalid ones. The
# > *per-path NSP* is Definition 1 for the entries that remain.
#
# For a chain nothing is discarded, and the two agree. For a tree this is the useful one, and it is in the paper's spirit: its
# Theorem 5, in the next lesson, recovers a tree one path at a time.

# %%
dr.check_nsp(tree, per_path=True)

# %% [markdown] slide="slide"
# ## A family can fail the test and still be safe
#
# Now the opposite surprise, on a chain with $N = 8$. We know that the network is one of two kinds,
# but not which: $\mathcal S$ has the taps $\{0, 2\}$ and $\{0\}$, and $\mathcal S'$ has $\{1\}$ and
# $\{2\}$. (Every tap is on offer, so a position is just a tap.) The test looks at their union.

# %%
first, second = ([0, 2], [0]), ([1], [2])
draw.mixed_table(8, first, second)

# %% [markdown] slide="slide"
# Shift 2 appears twice, so the test is not passed. But one of the two, $0 + 2$, takes its first tap
# from $\mathcal S$ and its second from $\mathcal S'$. As in lesson 6, an index is **mixed** if it lies in
# $\operatorname{box}(\mathcal S \cup \mathcal S')$ but in neither $\operatorname{box}(\mathcal S)$
# nor $\operatorname{box}(\mathcal S')$. No network on $\mathcal S$ or on $\mathcal S'$ puts any
# weight there. The three indices that they do use land on 0, 2 and 3, so $X$ shows them all.
#
# You now know three questions: the per-path NSP, the {0,1} test and Definition 1. So this playground shows three answers.
#
# **Predict.** A mixed index collides with one that $\mathcal S$ uses. Does the NSP hold? Is $\gamma$ still 1?

# %% slide="slide"
two_supports = Playground("mixed")
two_supports

# %% [markdown] slide="slide"
# The NSP holds, but with $\gamma = \sqrt 2$. The mixed index adds a direction to the null space on
# the box, and that direction leans towards the secants without touching them.
#
# - In the last row, switch off tap 2 of $\mathcal S'$ and switch on tap 4. The test is passed, and
#   $\gamma$ drops to 1.
# - **Reset**, then switch on tap 0 in the first row of $\mathcal S'$. The count at shift 2 does not
#   change, so why does the verdict?
# - Choose the preset **Haar**. Explain each of its three answers, and the witness at the bottom.

# %% [markdown] slide="slide"
# ## Counting decides everything
#
# Call an index **allowed** if it lies in $\operatorname{box}(\mathcal S)$ for some $\mathcal S$ in
# $\mathcal M$, and suppose that at least one allowed index is valid.
#
# > **The exact NSP of a convolutional network (this course).**
# > 1. The per-path NSP holds if and only if no two allowed valid indices collide.
# > 2. Then $\sigma_{\mathcal M} = \sqrt N$, and the best $\gamma$ is $\sqrt c$. Here $c$ is the
# >    largest number of valid indices of $\operatorname{box}(\mathcal S \cup \mathcal S')$ in the
# >    slot of an index of $\operatorname{box}(\mathcal S)$ or $\operatorname{box}(\mathcal S')$, over
# >    all $\mathcal S, \mathcal S'$ in $\mathcal M$.
# > 3. Definition 1 holds if and only if the per-path NSP does, and every allowed index is valid.
#
# In our example the slot of $2 + 0$ holds two indices of the union, so $c = 2$. In general, a network that passes the test has the per-path NSP with $\gamma = 1$.

# %% [markdown] slide="skip"
# *Proof.* Fix $\mathcal S$ and $\mathcal S'$, and keep only the valid indices of $\operatorname{box}(\mathcal S \cup \mathcal S')$. Let slot $s$ hold $c_s$ of them.
#
# 1. **The null space.** The lifting records the sum of $T$ over each slot. So its null space consists of the tensors that sum to zero
#    in every slot.
# 2. **The seen part.** Replace each entry of $T$ by the mean over its slot. The result is at right angles to the null space, and what
#    we took away sums to zero in each slot. So this is the seen part, and its squared length is
#    $$\sum_s \frac{1}{c_s} \Big(\sum_{i \in s} T_i\Big)^2.$$
#    In our example, $T$ may be $(1, 0)$ on the two indices of shift 2. Its seen part is then $(\frac12, \frac12)$, with squared length $\frac12$.
# 3. **A collision fails.** If the index $i$ is allowed, then $e_i$ is $P(h)$ for a network of the family. So if two allowed indices $i$ and
#    $j$ collide, $e_i - e_j$ is a secant whose seen part is zero.
# 4. **No collision holds.** A secant is zero at the mixed indices. If no allowed ones collide, it has at most one non-zero entry in each
#    slot. The sum in step 2 then has one term $T_i^2 / c_s$ for each, with $c_s \le c$. So it is at least $\|T\|^2 / c$, and $\gamma = \sqrt c$ works.
# 5. **Nothing smaller works.** Take $T = e_i$, for an allowed index whose slot attains $c$. Its seen part has the squared length $1/c$.
# 6. **The other constant.** The non-zero singular values are $\sqrt{N c_s}$, which is at least $\sqrt N$. For $\mathcal S = \mathcal S'$ every occupied slot
#    has $c_s = 1$. So $\sigma_{\mathcal M} = \sqrt N$.
# 7. **Definition 1.** If an allowed index $i$ is invalid, then $e_i$ itself is a secant in the null space, and Definition 1 fails. If all
#    are valid, the secants have nothing to discard, and the two definitions agree. ∎

# %% [markdown] slide="slide"
# Let us measure $\gamma$ for the two supports by plain linear algebra, with no counting. We draw
# random secants $T$, and compare $\|T\|$ with its distance from the null space on the box.

# %%
chain = dr.conv_chain(8, [[0, 1, 2], [0, 1, 2]])  # here a tap's position is the tap itself
masks = np.array([[np.isin([0, 1, 2], taps) for taps in s] for s in (first, second)])
A = chain.lifting().toarray() * dr.segre(masks[0] | masks[1]).ravel()  # A on box(S ∪ S')
away = np.linalg.pinv(A) @ A  # projects on to the orthogonal complement of the null space

rng = np.random.default_rng(7)
pairs = rng.normal(size=(2000, 2, 2, 3)) * masks  # h on S, and g on S'
secants = [(dr.segre(h) + dr.segre(g)).ravel() for h, g in pairs]
ratios = [np.linalg.norm(T) / np.linalg.norm(away @ T) for T in secants]
gamma = dr.check_nsp(chain, [first, second]).gamma[1]
print(f"largest ratio found: {np.max(ratios):.3f}, the theorem's γ: {gamma:.3f}")

# %% slide="slide"
draw.ratios(ratios, gamma)

# %% [markdown]
# The ratios reach the dashed line and never cross it. Those at the line come from secants with nearly all their weight on $2 + 0$, the
# index that shares its slot. (Sampling finds the worst case here only because these secants have just three entries.)

# %% [markdown] slide="skip"
# ### Exercise 7.4: A family with γ = √3 (core)
#
# On a chain of two layers with $N = 8$, find a family whose best $\gamma$ is $\sqrt 3$. Write it as
# ours would be written, `[([0, 2], [0]), ([1], [2])]`. Or build it in the second playground, and
# answer `two_supports.family`.

# %% tags=["exercise", "raises-exception"] slide="skip"
root_three = ...
exercises.check("root_three", root_three)

# %% [markdown] slide="slide"
# ## Does sparsity alone help?
#
# With one layer and a good matrix, it is enough to know that few weights are non-zero, wherever they lie. That was the example of the
# three lines in lesson 6.
#
# **Predict.** Suppose that each kernel of the crowded network has just *one* non-zero tap, and we do not know which. Does that rescue it?

# %% slide="fragment"
crowded = dr.conv_chain(4, [[0, 1], [0, 1]])
dr.check_nsp(crowded, dr.sparse_supports(crowded, 1))

# %% [markdown]
# It does not: our witness had one tap in each kernel already. The family of all sparse supports
# allows every index, so its verdict is always that of the full support. What helps a convolutional
# network is knowing *where* the taps are.

# %% [markdown] slide="skip"
# ## Optional: good supports are designed, not found
#
# A chain of three layers with $S$ taps each has $S^3$ indices, so it needs $N \ge S^3$. Part 1 showed a design for which that many slots
# are enough. Compare it with taps placed at random.


# %% slide="skip"
def share_free(n, size, rng, trials=400):
    chains = [[rng.choice(n, size, replace=False) for _ in range(3)] for _ in range(trials)]
    return np.mean([set(landing_counts(n, taps).values()) == {1} for taps in chains])


rng = np.random.default_rng(7)
lengths = [8, 16, 32, 64, 128, 256, 512, 1024]
shares = {size: [share_free(n, size, rng) for n in lengths] for size in (2, 3)}
base_three = dr.conv_chain(27, [[0, 1, 2], [0, 3, 6], [0, 9, 18]])
print("three chosen taps, N = 27:", dr.check_nsp(base_three).status)
print(f"three random taps, N = 256: {shares[3][lengths.index(256)]:.0%} hold")

# %% slide="skip"
draw.odds(lengths, shares, depth=3)

# %% [markdown] slide="skip"
# > **Observation (numerical evidence).** With three taps a layer, a design succeeds at $N = 27$
# > (the star). Random taps need about $N = 256$ to succeed half the time.
#
# This is the birthday problem: it is the *pairs* of indices that must all miss each other.

# %% [markdown] slide="skip"
# ### Exercise 7.5: The shortest signal (challenge)
#
# Layer 0 of a chain must have the taps $\{0, 1, 3\}$. You choose two taps for layer 1 and two for
# layer 2. Find the smallest $N$ for which the NSP can hold, and taps that achieve it. There are 12
# indices, but are 12 slots enough?

# %% tags=["exercise", "raises-exception"] slide="skip"
design = (..., [[0, 1, 3], [...], [...]])  # (n, taps)
exercises.check("design", design)

# %% [markdown] slide="skip"
# ### Exercise 7.6: Digits never collide (written proof)
#
# A chain has $K$ layers of $S$ taps. Prove that taps without a collision exist if and only if $N \ge S^K$.

# %% [markdown] tags=["exercise"] exercise="digits" slide="skip"
# *Write your proof here.*

# %% [markdown] slide="skip"
# <details><summary>Hint</summary>
#
# One direction is a count. For the other, give layer $k$ the taps $0,\ S^k,\ 2S^k,\ \dots,\ (S-1)S^k$, and look at the lowest layer in which
# two indices differ.
#
# </details>
#
# <details><summary>Model answer</summary>
#
# 1. There are $S^K$ indices and $N$ slots. If $N < S^K$, two indices must share a slot.
# 2. Otherwise take the taps of the hint. The index $i$ has the sum $\sum_k i_k S^k$, which is at most $S^K - 1$. So nothing wraps round.
# 3. Let two indices first differ in layer $k$. Modulo $S^{k+1}$, their sums differ by $(i_k - j_k)\, S^k$, since the lower layers agree and the
#    higher ones add multiples of $S^{k+1}$. That is not zero, because $0 < |i_k - j_k| < S$. So the sums differ. ∎
#
# </details>

# %% [markdown] slide="slide"
# ## Recap of Part 2
#
# - Two allowed indices in one slot give a witness. With no such collision the per-path NSP holds,
#   and $\gamma^2$ is a count.
# - Sparsity alone prevents no collision. Well-placed taps do.
# - The {0,1} test is quick, and passing it is enough for the per-path NSP. But the three questions
#   are different:
#
# | Network | {0,1} test | Per-path NSP | Definition 1 |
# |---|---|---|---|
# | spread | passed | holds, $\gamma = 1$ | holds, $\gamma = 1$ |
# | crowded | not passed | fails | fails |
# | Haar tree, $K \ge 2$, $N \ge 2^K$ | passed | holds, $\gamma = 1$ | fails |
# | our two supports | not passed | holds, $\gamma = \sqrt 2$ | holds, $\gamma = \sqrt 2$ |

# %% slide="skip"
exercises.progress()

# %% [markdown] slide="skip"
# **Further reading.** Section 4 of the paper has Propositions 2 and 3. Its authors remark there that the test is rarely passed, as you
# will have found.
#
# **Next.** On the paper's route we add noise, and see what $\gamma$ and $\sigma_{\mathcal M}$ buy: [8. Stable recovery](08_stable_recovery.ipynb). On
# the short route: [10. Training, with error bars](10_training.ipynb).
