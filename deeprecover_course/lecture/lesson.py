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
from deeprecover_course.l00_start_here import draw as start
from deeprecover_course.l05_haar_trees import draw as haar
from deeprecover_course.l07_support_playground import draw as collisions
from deeprecover_course.l10_training import draw as training
from deeprecover_nb.display.style import Picture
from deeprecover_nb.display.widget import row
from deeprecover_nb.widgets import Playground

Picture.resolution = 180
taps = {"spread": [[0, 1], [0, 2]], "crowded": [[0, 1], [0, 1]]}
spread, crowded = (dr.conv_chain(4, each) for each in taps.values())
h = ([2, 1], [1, 3])


class OnASlide(Playground):
    """The playground with only those controls that cannot make it outgrow a slide."""

    def arrange(self):
        self.editor.lengths = (4, max(8, self.network.n))
        return [row(*(self.controls[name] for name in ("n", "undo", "reset"))), self.view]


def two_runs(design):
    runs = {f"seed {seed}": training.descend(design, "heartbeat", seed)[1:] for seed in (1, 2)}
    return training.runs(runs, np.linalg.norm(training.NOISE))


# %% [markdown] slide="slide"
# ## Which stage is faulty?
#
# An imagined heart monitor has two sealed stages, and each adds an echo.

# %%
beat = (pywt.data.ecg()[175:235] + 55) / 100
start.monitor(
    beat, *(np.convolve(np.convolve(beat, echo), h[0]) for echo in ([2, 0, 1], [1, 0, 3]))
)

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
# - Its **weights** are $(2, 1)$. As in image processing, we call this list its **kernel**.
# - Its **taps** are the delays at which it has a weight: $0$ and $1$.

# %% [markdown] slide="slide"
# ## Layers multiply
#
# Layer 0 is healthy. Layer 1 is faulty, with the weights $(1, 3)$. Clap once: what comes out of both is the **response**.
#
# Monitors come in two designs. In the **spread** one, layer 1's echo is two steps late:
#
# $$(2 + z)(1 + 3z^2) = 2 + z + 6z^2 + 3z^3$$

# %% [markdown] slide="fragment"
# In the **crowded** one it is one step late:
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
# > **Your turn.** Forget the weights. How would you get both ratios from the spread response $(2, 1, 6, 3)$? And from the crowded one, $(2, 7, 3, 0)$?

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
# Spread: the ratios are $1/2$ and $6/2$. Crowded: two products **collide**, and we hear only their sum. The other reading blames the healthy layer.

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
start.NoisyFits()

# %% [markdown] slide="slide"
# ## List the products
#
# What goes wrong? Write $h$ for all the weights, and multiply one from each layer in every way.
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
# The matrix $\mathcal A$ is the **lifting**. It depends on the taps, and not on the weights. Deeper networks have a lifting too.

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
# That sum is its **shift**. So we can find collisions with no weights at all: they are the repeats in an addition table.

# %%
collisions.addition_tables(4, taps)

# %% [markdown] slide="slide"
# ## Networks can branch
#
# The **Haar tree** rebuilds a signal from averages (a) and differences (d). They enter at the **leaves**, and add up at the **root**.

# %%
tree = dr.haar_tree(16, 3)
path = [number for number, edge in enumerate(tree.edges) if edge.source in ("a", "aa", "aad")]
haar.tree(tree, [path])

# %% [markdown]
# Each **edge** is a kernel with these taps. The blue edges form a **path**.

# %% [markdown] slide="slide"
# ## In a tree, an index lands in a slot
#
# An index now picks an edge in each layer, and one of its taps. It is **valid** if those edges join up into a path. If they do not, its product never reaches the output.
#
# A valid index lands in a **slot**: one shift in its leaf's response.
#
# $$\text{root} \xleftarrow{\textstyle\;1\;} \text{a} \xleftarrow{\textstyle\;0\;} \text{aa} \xleftarrow{\textstyle\;4\;} \text{aad} \qquad \text{lands in the slot } (\text{aad},\, 5).$$
#
# Two valid indices collide if they share a slot.

# %% [markdown] slide="slide"
# ## All that we can measure
#
# Signals have length $N$, and we read them round a circle, as the discrete Fourier transform does. So shifts count mod $N$: with $N = 16$, the taps $9$ and $8$ land on the shift $1$.
#
# The whole network is then one matrix, $X$. To know $X$ is to know the sum in every slot, and nothing more.

# %% [markdown] slide="slide"
# ## The question, for a whole design
#
# Choose which taps may carry a weight. That choice is a **support**.
#
# > Whatever the weights are, does $X$ give back their products along every path?
#
# That depends on the lifting's null space. So a yes is called the per-path null space property, or **NSP**.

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
# They supply the binary digits of the shift: $0, 1, \dots, 7$, once each.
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
# Nobody can clap into a monitor that is in use. We have four **pairs**: a heartbeat $u$ that went in, and the noisy output $y$. This monitor is spread.

# %%
u, (y, weights, misfits) = training.signals("heartbeat"), training.descend("spread", "heartbeat", 1)
training.pairs(u, y)

# %% [markdown] slide="slide"
# ## Training is walking downhill
#
# The misfit $\eta$ is now the distance from our network's outputs to the recorded ones.
#
# Start from random weights, drawn with some **seed**. Take a short step that lowers $\eta$, again and again. Each step is an **epoch**.
#
# > **Vote.** Two engineers share the pairs from a *crowded* monitor, and train with different seeds. Do they reach the same misfit? Do they blame the same layer?

# %% [markdown] slide="slide"
# ## Crowded: one misfit, two verdicts

# %%
two_runs("crowded")

# %% [markdown]
# Both fit down to the noise. One engineer would replace layer 0, and the other layer 1. More data would not help.

# %% [markdown] slide="slide"
# ## Our spread monitor: they agree

# %%
two_runs("spread")

# %% [markdown]
# But agreement is no proof. How wrong could they both be?

# %% [markdown] slide="slide"
# ## The outputs are linear in the products, too
#
# Lay a network's four outputs end to end. They are $B\,P(h)$, for a matrix $B$ that is made of the lifting and our inputs.
#
# Let $\sigma$ be its least singular value:
#
# $$\|B\,x\| \ge \sigma\,\|x\| \quad \text{for every } x.$$
#
# A collision makes $\sigma = 0$. So do inputs that are too poor, such as one pure tone.

# %% [markdown] slide="slide"
# ## From the misfit to the products
#
# Let $h$ be the truth, and $h^*$ our estimate, with the same taps.
#
# The truth's outputs are $\delta$ from the data, and ours are $\eta$ from it. So they are at most $\delta + \eta$ apart, and if $\sigma > 0$,
#
# $$\|P(h^*) - P(h)\| \le \frac{\delta + \eta}{\sigma}.$$
#
# Here a table of products is measured as one long vector.

# %% [markdown] slide="slide"
# ## A kernel's error is an angle
#
# A rescaling moves the kernel $h_0$ of layer 0 along its line. So we measure the angle $\theta$ from our estimate $h_0^*$ to that line. Let $v$ be a unit vector across it.

# %%
training.angle()

# %% [markdown]
# Then $v^\top P(h) = 0$, while $v^\top P(h^*)$ has the length $\|P(h^*)\| \sin\theta$. So the two tables are at least that far apart.

# %% [markdown] slide="slide"
# ## An error bar for every kernel
#
# $$\sin\theta \le \frac{\delta + \eta}{\sigma\, \|P(h^*)\|}$$

# %%
estimate = weights[-1]
design = np.stack([np.roll(u, shift, axis=1).ravel() for shift in range(4)], axis=1)
sigma, products = np.linalg.svd(design, compute_uv=False)[-1], dr.segre(estimate)
sine = (np.linalg.norm(training.NOISE) + misfits[-1]) / (sigma * np.linalg.norm(products))
Markdown(f"For our monitor, this allows at most {np.ceil(np.degrees(np.arcsin(sine))):.0f}°.")

# %% [markdown]
# We call that angle the **bar**.

# %% [markdown] slide="fragment"
# **The proof never asked how we trained.** Any method has found the layers, once $\delta + \eta$ is small beside $\sigma\,\|P(h^*)\|$.

# %% [markdown] slide="slide"
# ## Noise that we can see does no harm
#
# The data are 256 numbers, but the range of $B$ has only 4 dimensions.

# %%
training.seen_noise()

# %% [markdown]
# What sticks out, $\eta_0$, must be noise. Only the hidden part can mislead us.

# %% [markdown] slide="slide"
# ## The noise that we see measures the rest
#
# Suppose that it is **white noise**: independent, Gaussian and equally loud at all times.
#
# Then it favours no direction. We see it in 252 directions, so we can estimate how much hides in the other 4.
#
# That gives a much narrower bar, with no need to know $\delta$. It holds in at least 95% of such experiments.

# %% [markdown] slide="slide"
# ## Watch the bars close

# %%
training.TrainingCones()

# %% [markdown]
# Dashed: the true kernels. Solid: our estimates. Green: their 95% bars.

# %% [markdown] slide="slide"
# ## The verdict
#
# For our spread monitor, from four noisy recordings:

# %%
fit = dr.certify(dr.conv_chain(64, taps["spread"]), estimate, inputs=u, outputs=y)
bars = np.degrees(fit.angles(training.likely_delta("spread", "heartbeat", y)))
turns = np.arctan2(*estimate.T) - np.arctan2(2, 1)
angles = np.degrees(np.arcsin(np.abs(np.sin(turns))))
lines = [
    f"| layer {k} | {angle:.1f}° | {np.ceil(10 * bar) / 10:.1f}° | "
    + ("**replace it** |" if angle > bar else "keep it |")
    for k, (angle, bar) in enumerate(zip(angles, bars, strict=True))
]
Markdown("\n".join(["| | angle to a healthy kernel | 95% bar | |", "|--|--:|--:|:--|", *lines]))

# %% [markdown]
# For a crowded monitor, no amount of data could give this verdict.

# %% [markdown] slide="slide"
# ## What to remember
#
# 1. A perfect fit can have the wrong layers.
# 2. The output is linear in the products of weights. That is the lifting.
# 3. Collisions decide whether the products can always be recovered, and you can count them before you have any data.
# 4. On one path with known taps, no collision and rich inputs, a bound on the noise turns any fit into an error bar on each kernel.

# %% [markdown] slide="slide"
# ## To take away: room for one more
#
# The Haar tree has the taps $\{0, 1\}$, $\{0, 2\}$ and $\{0, 4\}$ along its top path, and $N = 16$.
#
# > **Exercise 7.1.** Which single taps can be added to $\{0, 1\}$, on the edge from a to the root, so that the NSP still holds? Find them all.
#
# Work it out on paper. Then confirm it in the playground of lesson 7.
