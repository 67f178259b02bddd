# %% [markdown] slide="slide"
# # Can the layers be trusted?
#
# A model of several stages fits the data. What have we learnt about each stage?
#
# After François Malgouyres and Joseph Landsberg,
# *Stable recovery of deep linear networks under sparsity constraints*

# %% slide="skip"
import numpy as np
import pywt
from IPython.display import Markdown

import deeprecover_nb as dr
from deeprecover_nb.figures import collisions, haar, start, training
from deeprecover_nb.figures.style import Picture
from deeprecover_nb.widgets import Playground
from deeprecover_nb.widgets.base import row
from deeprecover_nb.widgets.start import NoisyFits
from deeprecover_nb.widgets.training import NOISE, TrainingCones, descend, signals

Picture.resolution = 180
taps = {"spread": [[0, 1], [0, 2]], "crowded": [[0, 1], [0, 1]]}
spread, crowded = (dr.conv_chain(4, each) for each in taps.values())
h = ([2, 1], [1, 3])


class OnASlide(Playground):
    """The playground with only those controls that cannot make it outgrow a slide."""

    def arrange(self):
        self.editor.lengths = (4, 16)
        return [row(*(self.controls[name] for name in ("n", "undo", "reset"))), self.view]


def two_runs(design):
    runs = {f"seed {seed}": descend(design, "heartbeat", seed)[1:] for seed in (1, 2)}
    return training.runs(runs, np.linalg.norm(NOISE))


# %% [markdown] slide="slide"
# ## Which stage is faulty?
#
# An imagined heart monitor has two sealed stages, and each adds an echo.

# %%
beat = (pywt.data.ecg()[175:235] + 55) / 100
start.monitor(beat, *(np.convolve(np.convolve(beat, stage), [2, 1]) for stage in h))

# %% [markdown]
# We cannot listen between the stages, and we can order only one spare part.

# %% [markdown] slide="slide"
# ## A stage is a polynomial
#
# A healthy stage plays its input twice as loud, and again one step later at the original strength.
#
# $$2 + z, \qquad \text{where } z \text{ means “one step later”.}$$
#
# - We call a stage a **layer**.
# - Its **weights** are $(2, 1)$. Together they are its **kernel**.
# - Its **taps** are the delays at which it has a weight: $0$ and $1$.

# %% [markdown] slide="slide"
# ## Layers multiply
#
# Layer 0 is healthy. Layer 1 is faulty, with the weights $(1, 3)$. Clap once: what comes out of both is the **response**.
#
# In the **spread** design, layer 1's echo is two steps late:
#
# $$(2 + z)(1 + 3z^2) = 2 + z + 6z^2 + 3z^3$$

# %% [markdown] slide="fragment"
# In the **crowded** design it is one step late:
#
# $$(2 + z)(1 + 3z) = 2 + 7z + 3z^2$$

# %% [markdown] slide="slide"
# ## We can only hope for ratios
#
# Double one layer and halve the other. Nobody can hear this **rescaling**.
#
# $$(4 + 2z)\left(\tfrac12 + \tfrac32 z\right) = (2 + z)(1 + 3z)$$
#
# So we ask for each layer's **ratio**, its second weight over its first. A healthy layer has $1/2$, and our faulty one has $3$.

# %% [markdown] slide="fragment"
# > **Your turn.** You know the taps. Read both ratios from the spread response $(2, 1, 6, 3)$. Then from the crowded one, $(2, 7, 3, 0)$.

# %% [markdown] slide="slide"
# ## Was the 7 a 6 + 1, or a 1 + 6?

# %%
start.responses(
    {
        "spread": (spread, h),
        "crowded": (crowded, h),
        "crowded, layers swapped": (crowded, h[::-1]),
    }
)

# %% [markdown]
# Two products of weights **collide**, and we hear only their sum. The other reading blames the healthy layer.

# %% [markdown] slide="slide"
# ## Would better data help?
#
# Add **noise** of size $\delta$ to the response.
#
# Start from random weights, and adjust them to make the **misfit** $\eta$ small: the distance from their response to the data.
#
# Do that 60 times, and plot the two ratios of each fit.
#
# > **Vote.** As the noise goes to zero, do all the fits find the truth?

# %% [markdown] slide="slide"
# ## Turn the noise down

# %%
NoisyFits()

# %% [markdown] slide="slide"
# ## List the products
#
# To see why, write $h$ for all the weights, and multiply one from each layer in every way.
#
# $$P(h) = \begin{pmatrix} 2 \\ 1 \end{pmatrix} \begin{pmatrix} 1 & 3 \end{pmatrix} = \begin{pmatrix} 2 & 6 \\ 1 & 3 \end{pmatrix}$$
#
# A place in this table is an **index**: one choice of a tap in each layer.

# %% [markdown] slide="fragment"
# A rescaling does not change $P(h)$. And its columns and rows show both ratios.
#
# **To recover the layers is to recover $P(h)$.**

# %% [markdown] slide="slide"
# ## The response is linear in the products
#
# In the crowded design, with the entries of $P(h)$ in one column:
#
# $$\begin{pmatrix} 2 \\ 7 \\ 3 \\ 0 \end{pmatrix} = \underbrace{\begin{pmatrix} 1 & 0 & 0 & 0 \\ 0 & 1 & 1 & 0 \\ 0 & 0 & 0 & 1 \\ 0 & 0 & 0 & 0 \end{pmatrix}}_{\textstyle \mathcal A} \begin{pmatrix} 2 \\ 6 \\ 1 \\ 3 \end{pmatrix}$$
#
# The matrix $\mathcal A$ is the **lifting**. It depends on the taps, and not on the weights. Any number of layers has one.

# %% [markdown] slide="slide"
# ## What the lifting cannot see
#
# Swapping the two layers changes $P(h)$ by a vector that $\mathcal A$ sends to zero.
#
# $$\begin{pmatrix} 1 & 0 & 0 & 0 \\ 0 & 1 & 1 & 0 \\ 0 & 0 & 0 & 1 \\ 0 & 0 & 0 & 0 \end{pmatrix} \begin{pmatrix} 0 \\ -5 \\ 5 \\ 0 \end{pmatrix} = \begin{pmatrix} 0 \\ 0 \\ 0 \\ 0 \end{pmatrix}$$
#
# Such vectors form its **null space**. The spread design's lifting only reorders the four products, so it hides nothing.

# %% [markdown] slide="slide"
# ## An index lands on the sum of its taps
#
# That sum is its **shift**. We read signals of length $N$ round a circle, so shifts count mod $N$. A collision is a repeat in the addition table.

# %%
collisions.addition_tables(4, taps)

# %% [markdown] slide="slide"
# ## Networks can branch
#
# In the **Haar tree**, signals enter at the **leaves** on the right and add up at the **root**. Each **edge** has a kernel, with these taps.

# %%
tree = dr.haar_tree(16, 3)
path = [number for number, edge in enumerate(tree.edges) if edge.source in ("a", "aa", "aad")]
haar.tree(tree, [path])

# %% [markdown]
# A **path**, such as the blue one, leads from a leaf to the root.

# %% [markdown] slide="slide"
# ## In a tree, an index lands in a slot
#
# An index is **valid** if its taps lie along one path. No other index reaches the output.
#
# It lands in a **slot**: that leaf's response, at the shift of its taps.
#
# $$\text{root} \xleftarrow{\textstyle\;1\;} \text{a} \xleftarrow{\textstyle\;0\;} \text{aa} \xleftarrow{\textstyle\;4\;} \text{aad} \qquad \text{lands in the slot } (\text{aad},\, 5).$$
#
# Two valid indices collide if they share a slot.

# %% [markdown] slide="slide"
# ## The question, for a whole design
#
# Choose which taps may carry a weight: the **support**. Write $X$ for the network's matrix, which holds the responses of all the leaves.
#
# > Does $X$ give back the product at every valid index, whatever the weights are?
#
# That depends on the lifting's null space. So a yes is called the **per-path null space property**, or **NSP**.

# %% [markdown] slide="slide"
# ## Collisions decide
#
# > The per-path NSP holds exactly when no two valid indices collide.
# > (After the paper's Propositions 2 and 3.)
#
# **No collision.** Each slot holds at most one product. Read it off.

# %% [markdown] slide="fragment"
# **A collision.** Let $h$ have the weight 1 on the taps of one index, and 0 elsewhere. Let $g$ do the same for the other. Their products differ, and their $X$ is the same.
#
# Such a pair is a **witness**. No algorithm can tell them apart.

# %% [markdown] slide="slide"
# ## One more tap
#
# The Haar tree has the taps $\{0, 1\}$, $\{0, 2\}$ and $\{0, 4\}$ along its top path, and $N = 16$.
#
# They supply the binary digits of the shift. So the sums are $0, 1, \dots, 7$, once each.
#
# > **Vote.** We add a tap to $\{0, 1\}$. Which is safer: $2$, next door, or $8$, far away?

# %% [markdown] slide="slide"
# ## Try it: tap 2, and then tap 8

# %%
OnASlide("haar", brief=True)

# %% [markdown] slide="slide"
# ## Now mend the crowded design: move one tap

# %%
OnASlide("crowded", brief=True)

# %% [markdown] slide="slide"
# ## Back to the monitor
#
# Nobody can clap into a monitor that is in use. We have four **pairs**: a heartbeat that went in, and the noisy output that it caused.

# %%
u, (y, weights, _) = signals("heartbeat"), descend("spread", "heartbeat", 1)
training.pairs(u, y)

# %% [markdown] slide="slide"
# ## Training is walking downhill
#
# The misfit $\eta$ is now the distance from our network's outputs to the recorded ones.
#
# Start from random weights, drawn with some **seed**. Take a short step that lowers $\eta$, again and again. Each step is an **epoch**.
#
# > **Vote.** Two engineers train the crowded design on the same pairs, with different seeds. Do they reach the same misfit? Do they blame the same layer?

# %% [markdown] slide="slide"
# ## Crowded: one misfit, two verdicts

# %%
two_runs("crowded")

# %% [markdown]
# Both fit down to the noise. One replaces layer 0, and the other layer 1. More data would not help.

# %% [markdown] slide="slide"
# ## Spread: they agree

# %%
two_runs("spread")

# %% [markdown]
# But agreement is no proof. How wrong could they both be?

# %% [markdown] slide="slide"
# ## From the misfit to the products
#
# Let $h$ be the truth, and $h^*$ our estimate. The outputs are linear in the products, too. Let $\sigma$ be the least factor by which that map stretches a vector.
#
# The truth's outputs are $\delta$ from the data, and ours are $\eta$ from it. So they are at most $\delta + \eta$ apart:
#
# $$\|P(h^*) - P(h)\| \le \frac{\delta + \eta}{\sigma}$$

# %% [markdown] slide="fragment"
# A collision makes $\sigma = 0$. So do inputs that are too poor, such as one pure tone.

# %% [markdown] slide="slide"
# ## A kernel's error is an angle
#
# A rescaling moves a kernel along its line. So we measure the angle $\theta$ to the true line. Here is layer 0.

# %%
training.angle()

# %% [markdown]
# Along $v$, the columns of $P(h)$ are zero. Those of $P(h^*)$ stick out, by $\|P(h^*)\| \sin\theta$ in all. That is part of the error in the products.

# %% [markdown] slide="slide"
# ## An error bar for every kernel
#
# > In a network with one path, if $\sigma > 0$ and the estimate is not zero,
# > $$\sin\theta \le \frac{\delta + \eta}{\sigma\, \|P(h^*)\|}$$
#
# The largest angle that this allows is the **bar**: noise and misfit, over signal.

# %% [markdown] slide="fragment"
# **The proof never asked how we trained.** With the right taps and inputs, whatever makes the misfit small has found the layers.

# %% [markdown] slide="slide"
# ## But we do not know the noise
#
# Most of it is plain to see: *no* choice of the four products can fit that part of the data. Only the rest can mislead us.
#
# Suppose that it is **white noise**: independent, Gaussian and equally loud at all times. Then the part that we see tells us the size of the rest.
#
# That gives a much narrower bar, which holds in at least 95% of such experiments. We draw it as a green **cone** round each estimated kernel.

# %% [markdown] slide="slide"
# ## Watch the cones close

# %%
TrainingCones()

# %% [markdown] slide="slide"
# ## The verdict
#
# For the spread design, from four recordings with white noise:

# %%
estimate = weights[-1]
fit = dr.certify(dr.conv_chain(64, taps["spread"]), estimate, inputs=u, outputs=y)
bars = np.degrees(fit.angles(confidence=0.95))
turns = np.arctan2(*estimate.T) - np.arctan2(2, 1)
angles = np.degrees(np.arcsin(np.abs(np.sin(turns))))
lines = [
    f"| layer {k} | {angle:.1f}° | {np.ceil(10 * bar) / 10:.1f}° | "
    + ("**replace it** |" if angle > bar else "keep it |")
    for k, (angle, bar) in enumerate(zip(angles, bars, strict=True))
]
Markdown("\n".join(["| | angle to a healthy kernel | bar | |", "|--|--:|--:|:--|", *lines]))

# %% [markdown] slide="slide"
# ## What to remember
#
# 1. A perfect fit can have the wrong layers.
# 2. The output is linear in the products of weights. That is the lifting.
# 3. Collisions decide whether the products can always be recovered, and you can count them before you have any data.
# 4. With no collision and rich inputs, a small misfit proves an error bar on every kernel.

# %% [markdown] slide="slide"
# ## To take away: room for one more
#
# The Haar tree has the taps $\{0, 1\}$, $\{0, 2\}$ and $\{0, 4\}$ along its top path, and $N = 16$.
#
# > **Exercise 7.1.** Which single taps can be added to $\{0, 1\}$, on the edge from a to the root, so that the NSP still holds? Find them all.
#
# Work it out on paper. Then confirm it in the playground of lesson 7.
