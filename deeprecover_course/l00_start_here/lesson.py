# %% [markdown] slide="slide"
# # 0. Start here
#
# We often see only what a system does as a whole, and want to know what each of its stages does. An
# engineer wants to know which part of a sealed instrument is faulty. An astronomer wants to tell the blur
# of the telescope from the shape of the star. Someone who has trained a neural network wants to say what
# its first layer has learnt. Each of them fits a model of several layers to data, and then looks inside it.
#
# The model fits. **Can its layers be trusted?**
#
# **Builds on:** linear algebra and a little NumPy. From lesson 2 on you also need the singular value
# decomposition and partial derivatives. Whatever else a lesson uses, it names in its opening, and recalls
# when the time comes.
#
# **You will:**
# - see a perfect fit with the wrong layers, and the reason for it;
# - check your installation, and choose a route through the course.
#
# **Time:** about 25 minutes, and 10 more for the optional section.

# %% [markdown] slide="skip"
# **To start, or to resume** another day, choose *Run ▸ Run All Cells*. The pictures that you see were
# saved with the lesson, but Python knows nothing of them until the cells have run. After that,
# **Shift+Enter** runs one cell again, and **Ctrl+S** saves your work.
#
# The first cell loads the course and its libraries,
# and should answer *Ready*. If it stops at an `import`, this is probably the wrong Python: start
# JupyterLab again with `python3 launch.py`, or with `deeprecover-nb` if you installed the package.
#
# **On Binder nothing is saved**, and an idle session ends after about ten minutes. Keep your work
# with *File ▸ Download*.

# %% slide="skip"
import numpy as np
import pywt
from scipy.optimize import least_squares

import deeprecover_nb as dr
from deeprecover_course.l00_start_here import draw

print(f"Ready: deeprecover-nb {dr.__version__}")

# %% [markdown] slide="slide"
# ## Which stage is faulty?
#
# Take the engineer's problem, in its smallest form. A heart monitor passes its signal through two sealed
# stages, and each adds an echo. In a healthy stage the echo is half as loud as the sound. Our monitor has
# begun to misbehave, and we can order only one spare part.
#
# The monitor is invented, but the heartbeat below is real. We can see what goes in and what comes out. We
# cannot listen between the stages.

# %% slide="slide"
beat = (pywt.data.ecg()[175:235] + 55) / 100
healthy = np.convolve(np.convolve(beat, [2, 1]), [2, 1])
faulty = np.convolve(np.convolve(beat, [1, 3]), [2, 1])
draw.monitor(beat, healthy, faulty)

# %% [markdown]
# Something is plainly wrong. But where? A model that merely predicts the output will not tell us which
# part to order. We need its *layers* to be right.

# %% [markdown] slide="slide"
# ## Two networks, four weights
#
# Call the two stages **layers**, and number them from the output: the signal meets layer 1 first, and then
# layer 0. Layer 0 is healthy. It has the **weights** $(2, 1)$: it plays its input twice as loud, and again
# one step later at the original strength. Write that as $2 + z$, where $z$ means "one step later".
#
# Layer 1 is the faulty one, with the weights $(1, 3)$. These four weights are the course's **tiny network**, and we shall compare two ways to wire it. In the
# **spread** network, layer 1's echo comes *two* steps later. In the **crowded** network it comes *one* step
# later. The delays at which a layer has a weight are called its **taps**.
#
# Clap once, and listen to both layers together. What you hear is the **response**. A delay of one step and
# then of two is a delay of three, just as $z \cdot z^2 = z^3$. So the response is a product of polynomials:
#
# $$\begin{aligned}
# &\text{spread:} & (2 + z)(1 + 3z^2) &= 2 + z + 6z^2 + 3z^3, \\
# &\text{crowded:} & (2 + z)(1 + 3z) &= 2 + 7z + 3z^2.
# \end{aligned}$$

# %% slide="slide"
h = ([2, 1], [1, 3])
spread = dr.conv_chain(4, [[0, 1], [0, 2]])  # 4 time steps, and the taps of each layer
crowded = dr.conv_chain(4, [[0, 1], [0, 1]])
nets = {"spread": spread, "crowded": crowded}
spread.impulse_responses(h), crowded.impulse_responses(h)

# %% [markdown]
# Now suppose that you know the taps and hear the response. Can you tell the weights?
#
# Not quite: double one layer and halve the other, and nobody can hear the difference. That is
# harmless. What we can hope to learn is the shape of each layer, the **ratio** of its second weight
# to its first: $1/2$ in layer 0, and $3$ in layer 1.
#
# **Predict.** Try to read both ratios from $(2, 1, 6, 3)$, and then from $(2, 7, 3, 0)$.

# %% slide="slide"
swapped = ([1, 3], [2, 1])
draw.responses(
    {"spread": (spread, h), "crowded": (crowded, h), "crowded, layers swapped": (crowded, swapped)}
)

# %% [markdown]
# Each box is a weight of layer 0 times a weight of layer 1. In the spread network each has a place
# of its own, and the ratios are there to be read: $1/2$ and $6/2$. In the crowded network two boxes
# **collide**, and we hear only their sum. Was the $7$ a $6 + 1$, or a $1 + 6$? The second reading
# swaps the layers, and gives exactly the same response.

# %% [markdown] slide="slide"
# ## One valley, or two
#
# Might there be still other answers? Try a whole grid of ratios, each pair at its best overall scale,
# and measure the **misfit**: the Euclidean distance from its response to the true one.

# %%
draw.landscapes(nets, h)

# %% [markdown] slide="slide"
# Training a network means walking downhill in such a landscape. On the left there is one valley. On the
# right there are two, and both go down to zero. A second network with the very same response, and not
# just a rescaling of the first, is called a **twin**.
#
# > **Two exact fits (this course).** Up to rescaling, exactly two choices of weights give the
# > crowded network the response $(2, 7, 3, 0)$.
#
# *Proof.*
#
# 1. The two layers are polynomials of degree at most one, whose product is $2 + 7z + 3z^2$. That has degree
#    two, so each has degree exactly one, and so has one root.
# 2. A product is zero where a factor is. So the layers' roots are those of the product, $-2$ and $-1/3$.
# 3. Its root fixes a layer up to scale, and there are two ways to hand out two roots. ∎
#
# A swap may seem a small matter. But an engineer who lands in the wrong valley will throw away the healthy
# stage, and keep the faulty one.

# %% [markdown] slide="slide"
# ## Better data does not choose the valley
#
# Real measurements are noisy. In each of 60 trials below, we add a random vector of norm $\delta$
# to the response. Then we fit the four weights by least squares, from a random start: we make the
# misfit to that noisy data as small as we can. Each dot is one fitted network.
#
# **Predict.** What will happen to the dots as you drag the noise down?

# %% slide="slide"
draw.NoisyFits()

# %% [markdown] slide="slide"
# - Drag **Noise δ** to the left. All three clouds shrink to points. Which is the wrong point, and
#   does it lose any of its dots?
# - Compare the largest misfits under the picture. Would they warn you which network to distrust?
# - Press **New trials**. A crowded fit may well land on the truth, but only by the luck of its start,
#   and nothing in the data tells you that it did.
#
# (If you see a still picture and no slider, choose *Run ▸ Run All Cells*.)

# %% [markdown] slide="slide"
# ## The taps decide, before any data is seen
#
# In the spread network, less noise always means less error, and in proportion. That is called
# **stable recovery**. This course teaches a paper that says when
# to expect it, at any depth: François Malgouyres and Joseph Landsberg, *Stable recovery of deep
# linear networks under sparsity constraints* (2018,
# [arXiv:1706.00342](https://arxiv.org/abs/1706.00342)).
#
# > **Proposition 2 and Theorem 5 (the paper), informally.** Take a chain of layers like ours.
# > If two products of weights collide, then there are different networks with the same response.
# > If none collide, and no layer is close to zero, then *every* fit has an error of at most a
# > constant times (noise + misfit), however it was found.
#
# So the question can be settled from the taps alone, with no weights, no data and no training:

# %%
for name, net in nets.items():
    print(f"{name}: free of collisions? {dr.overlap_test(net).passed}")

# %% [markdown] slide="skip"
# ## Optional: the experiment in the open
#
# Here is the widget's experiment as code, with the noise ranging over six powers of ten. The error
# is the distance from the fitted layers to the true ones, with rescaling discounted.


# %% slide="skip"
def error_of_a_fit(net, delta, rng):
    noise = rng.normal(size=4)
    data = net.impulse_responses(h)[0] + delta * noise / np.linalg.norm(noise)

    def misfit(weights):
        return net.impulse_responses(weights.reshape(2, 2))[0] - data

    fit = least_squares(misfit, rng.normal(size=4), gtol=1e-12).x
    return net.distance(h, fit.reshape(2, 2))


# %% slide="skip"
rng, deltas = np.random.default_rng(0), np.geomspace(1e-6, 1, 40)
errors = {name: [error_of_a_fit(net, delta, rng) for delta in deltas] for name, net in nets.items()}
draw.errors(deltas, errors)

# %% [markdown] slide="skip"
# > **Observation (numerical evidence).** For the spread network, ten times less noise gives about
# > ten times less error. For the crowded one, many of the fits never improve.

# %% [markdown] slide="slide"
# ## Recap
#
# - A good fit does not by itself make the layers right, however good the data.
# - We can at best recover the layers up to rescaling.
# - For networks like these, what decides is whether products of weights collide.
#
# The four boxes were the key. List all the products of weights, one from each layer, and the response
# becomes a *linear* function of that list. The course follows this idea to its end.

# %% [markdown] slide="slide"
# ## Choose your route
#
# Everyone starts with the **short route**. At its end you train a network on the heartbeat, prove an error
# bar for each layer, and order the right part. It takes about 7 hours.
#
# | Lesson | Its question |
# |:--|:--|
# | [1. The Segre embedding](01_segre_embedding.ipynb) | What is left of the weights once rescaling is ignored? |
# | [4. Tensorial lifting](04_tensorial_lifting.ipynb) | How does a deep network become one linear map? |
# | [5. Haar trees](05_haar_trees.ipynb) | What is that map for a wavelet transform? |
# | [7. The support playground](07_support_playground.ipynb), Part 1 | Which taps can you move before recovery fails? |
# | [10. Training, with error bars](10_training.ipynb) | The loss has gone down. What have we learnt? |

# %% [markdown] slide="slide"
# The **paper's route** proves Theorems 1 to 5 (Theorem 4 in an optional section). It adds about 9 hours. Take it after the short route, or
# simply read lessons 1 to 8 in order.
#
# | Lesson | Its question |
# |:--|:--|
# | [2. The geometry of rank one](02_rank_one_geometry.ipynb) | What do the differences between networks look like? |
# | [3. The distance between networks](03_distance_between_networks.ipynb) | When are two networks close? |
# | [6. The null space property](06_null_space_property.ipynb) | What may the linear map lose without harm? |
# | [7. The support playground](07_support_playground.ipynb), Part 2 | How is that decided by counting? |
# | [8. Stable recovery](08_stable_recovery.ipynb) | How large is the error, and how good are the bounds? |

# %% [markdown] slide="slide"
# The **practice route** needs only the short route. Take any of its lessons, in any order. All four add
# about 7 hours, and the last offers three projects.
#
# | Lesson | Its question |
# |:--|:--|
# | [9. Your own network](09_your_own_network.ipynb) | May I publish what my layers seem to say? |
# | [11. Sparsity](11_sparsity.ipynb) | Can we find the places of the weights too? |
# | [12. Twins](12_twins.ipynb) | Has any other network the same response as mine? |
# | [13. Images](13_images.ipynb) | Can small layers make a large filter? |
#
# These times are estimates for a reader who works through the proofs and the core exercises. They leave out
# the challenges, and the sections headed *Optional*, on which nothing else depends.

# %% [markdown] slide="skip"
# ## How to read a lesson
#
# **Predictions.** When a lesson says *Predict*, commit yourself before you scroll on. A wrong guess is the
# quickest way to notice what you had not understood.
#
# **Statements** say whose they are. *The paper* marks a result of Malgouyres and Landsberg. *This course*
# marks an addition of ours, which comes with its proof but has not been peer-reviewed. *Classical* marks a
# textbook fact, and *numerical evidence* what an experiment suggests, and no more.
#
# **Exercises** begin in lesson 1. Replace the `...` in the answer cell and run it. A check tells you
# whether you are right, and if not, what probably went wrong. A hint and a solution lie folded beneath it.
# An answer cell is ordinary Python, so you can define helpers there or in cells of your own. No later cell
# uses your answer: be as wrong as you like. If you do overwrite something that the lesson needs, run the
# cells above again. For a written proof, double-click the line that asks for it, and compare your
# work with the model answer afterwards.
#
# **If a word or a symbol has slipped your mind,** look it up on the [notation page](notation.md).

# %% [markdown] slide="skip"
# **Further reading.** The paper's introduction gives its authors' own motives, and needs no preparation. The
# [notation page](notation.md) has a guide to the rest of it.
#
# **Next,** on every route: [1. The Segre embedding](01_segre_embedding.ipynb).
