# %% [markdown] slide="slide"
# # 10. Training, with error bars
#
# So far we have been handed the matrix $X$. In real life nobody is. We have recordings of what went
# into a system and what came out, and we *train* a network until it does the same.
# **The loss has gone down. What have we learnt about the layers?**
#
# **Builds on:** $P(h)$ from [lesson 1](01_segre_embedding.ipynb), slots and collisions from
# [lesson 5](05_haar_trees.ipynb), and Part 1 of [lesson 7](07_support_playground.ipynb).
# From outside the course: partial derivatives, and the singular value decomposition.
#
# **You will:**
# - train a network on a real signal, by gradient descent written in the open;
# - prove an error bar for each kernel, and use it to find a faulty stage;
# - see the bar vanish when the taps collide, or the inputs are poor.
#
# **Time:** about 90 minutes, and 20 more for the optional section.

# %% [markdown] slide="skip"
# **To start, or to resume** another day, choose *Run ▸ Run All Cells*: that wakes the widgets and rechecks your saved answers. **To hand in,** do the same, save, and send this `.ipynb` file.

# %% slide="skip"
import copy

import numpy as np
import pywt
from numpy.linalg import norm

import deeprecover_nb as dr
from deeprecover_course.l10_training import draw, exercises

# %% [markdown] slide="slide"
# ## Which stage is faulty?
#
# Picture a heart monitor whose signal passes through two sealed stages, one after the other. Each
# adds an echo. In a healthy stage the echo is half as loud as the sound: the **ratio** of the
# kernel's second weight to its first is $1/2$. But the monitor has begun to misbehave, and we must
# decide which stage to replace.
#
# We cannot listen between the stages, and we cannot clap into a monitor that is in use. All that we
# have is a few **pairs**: an input $u_j$, and the output $y_j$ that it caused, with noise. This is
# why we want the *layers*. A model that only predicts the output will not say which part to order.

# %% [markdown] slide="slide"
# We play both parts: first nature, who knows the weights, and then the engineer, who does not. The
# two stages are the tiny network of lesson 0, so layer 1, with the ratio 3, is the faulty one. The
# inputs are four pieces of a real electrocardiogram, each read round a circle as in lesson 5.


# %%
def chain_output(taps, h, u):
    """Send each row of u through a chain of layers."""
    for delays, kernel in zip(taps, h, strict=True):
        echoes = [w * np.roll(u, t, axis=1) for t, w in zip(delays, kernel, strict=True)]
        u = np.sum(echoes, axis=0)
    return u


spread, crowded = [[0, 1], [0, 2]], [[0, 1], [0, 1]]  # two designs: the taps of each layer
truth = np.array([[2.0, 1.0], [1.0, 3.0]])
ecg = pywt.data.ecg()[::4].astype(float)
u = ((ecg - ecg.mean()) / ecg.std()).reshape(4, 64)  # 4 pairs of N = 64 samples
noise = 0.5 * np.random.default_rng(10).normal(size=u.shape)
delta = norm(noise)
ecg_inputs = u.copy()

# %% slide="slide"
y = chain_output(spread, truth, u) + noise
print(f"The outputs have norm {norm(y):.0f}, and the noise in them has norm δ = {delta:.2f}.")
# Each later section starts from its own copy of these.
the_experiment = copy.deepcopy((spread, crowded, truth, u, y, noise, delta))
draw.pairs(u, y)

# %% [markdown] slide="slide"
# ## Training is walking downhill
#
# For any weights $h$, let $X(h)$ be the network's matrix. The **misfit** $\eta$ measures how far its
# outputs are from the recorded ones, over all the pairs:
#
# $$\eta^2 = \sum_j \|X(h)\,u_j - y_j\|^2.$$
#
# The square $\eta^2$ is the **training loss**. Statisticians call a loss, averaged over data, the
# **risk**, and that is the paper's word for $\eta$. Even the true weights do not reach zero: their
# misfit is $\delta$, the norm of the noise.

# %% [markdown] slide="slide"
# The **gradient** lists the derivative of the loss in each weight, and points uphill. To find it, we
# need to know how the output moves when one weight does. The output is *linear* in each layer. So
# its derivative in weight $i$ of layer $k$ is just another output: that of the network whose layer
# $k$ has a 1 at $i$ and zeros elsewhere. Call that network the *probe*. By the chain rule,
#
# $$\frac{\partial\, \eta^2}{\partial h_{k,i}} = 2 \sum_j \big\langle X(h)\,u_j - y_j,\; X(\text{probe})\,u_j \big\rangle.$$


# %%
def loss_gradient(taps, h, u, y):
    error, result = chain_output(taps, h, u) - y, np.zeros((2, 2))
    for k, i in np.ndindex(2, 2):
        probe = h.copy()
        probe[k] = np.eye(2)[i]
        result[k, i] = 2 * np.sum(error * chain_output(taps, probe, u))
    return result


# %% [markdown] slide="slide"
# **Gradient descent** starts from small random weights, and takes a short step against the gradient,
# again and again. Each step reads all the data once, and is called an **epoch**.


# %%
def train_chain(taps, u, y, seed, epochs=1500, rate=4e-5):
    """Return the weights after each epoch, and their misfits."""
    weights = [0.3 * np.random.default_rng(seed).normal(size=(2, 2))]
    for _ in range(epochs):
        weights.append(weights[-1] - rate * loss_gradient(taps, weights[-1], u, y))
    return np.array(weights), np.array([norm(chain_output(taps, h, u) - y) for h in weights])


def print_runs(runs):
    for name, (weights, misfits) in runs.items():
        ratios = weights[-1, :, 1] / weights[-1, :, 0]
        print(f"{name}: η = {misfits[-1]:.3f}, ratios {ratios[0]:.2f} and {ratios[1]:.2f}")


# %% [markdown] slide="skip"
# ### Exercise 10.1: The gradient of any chain (core)
#
# Our `loss_gradient` knows only two layers of two weights. Write one for any chain: `taps` has a list of
# delays for each layer, `h` is a list of kernels of those lengths, and `u` and `y` have a row for
# each pair. Return the derivatives of $\eta^2$, as a list with one vector for each layer. You may
# call `chain_output`.


# %% tags=["exercise", "raises-exception"] slide="skip"
def slopes(taps, h, u, y):
    return ...


exercises.check("slopes", slopes)

# %% [markdown] slide="slide"
# ## Two engineers, two seeds
#
# Suppose first that the monitor has the **crowded** design, with both echoes one step late. Two
# engineers are given the same pairs and the same code. They differ only in the seed of their
# random start.
#
# **Predict.** Will they reach the same loss? Will they blame the same stage?

# %% slide="slide"
spread, crowded, truth, u, y, noise, delta = copy.deepcopy(the_experiment)
norm = np.linalg.norm
y_crowded = chain_output(crowded, truth, u) + noise
crowded_runs = {f"seed {seed}": train_chain(crowded, u, y_crowded, seed) for seed in (1, 2)}
print_runs(crowded_runs)
draw.runs(crowded_runs, delta)

# %% [markdown] slide="slide"
# Both have trained perfectly: each ends a little *below* the misfit of the truth. Yet one will
# replace layer 0 and the other layer 1. More data would not help, nor would a held-out test set,
# because the two networks have the same $X$. They differ by the swap of lesson 0.
#
# (Notice also the pause in the loss. For a while the two layers have similar ratios, and there
# is little slope to say which should take the loud echo. The start breaks the tie.)
#
# Now give the monitor the **spread** design, where layer 1's echo comes two steps late.

# %% slide="slide"
spread_runs = {f"seed {seed}": train_chain(spread, u, y, seed) for seed in (1, 2)}
print_runs(spread_runs)
draw.runs(spread_runs, delta)

# %% [markdown] slide="slide"
# This time the engineers agree, and they are right. But neither can know that,
# and agreement is no proof: with other seeds the crowded engineers might have agreed too. An engineer needs
# a statement of the form *"the true kernel is within so many degrees of mine"*, made from things
# that she can compute. We get there in two steps: from the misfit to the tensor, and from the
# tensor to a kernel. From here on, $h$ is the truth and $h^*$ is her estimate.

# %%
estimate = spread_runs["seed 1"][0][-1].copy()
eta = norm(chain_output(spread, estimate, u) - y)

# %% [markdown] slide="slide"
# ## The inputs are part of the lifting
#
# The spread network's response has four slots, and each holds one product of weights. Its output is
# therefore a mixture of four delayed copies of the input:
#
# $$\begin{aligned}
# \text{output} = r_0\, u &+ r_1\, (u \text{ delayed by } 1) \\
# &+ r_2\, (u \text{ delayed by } 2) \\
# &+ r_3\, (u \text{ delayed by } 3),
# \end{aligned}$$
#
# where $r = (2, 1, 6, 3)$ lists the entries of $P(h)$. Lay the four pairs end to end, and make the
# four copies the columns of a matrix $B$. Then all the outputs together are $B\,r$. The weights
# enter in a complicated way, but **the outputs are linear in $P(h)$**, just as $X$ was.

# %% slide="slide"
B = np.stack([np.roll(u, t, axis=1).ravel() for t in range(4)], axis=1)
r = dr.segre(truth).T.ravel()  # the products, in the order of their delays
print("B has shape", B.shape, "and r =", r)
print("B r is the clean output:", np.allclose(B @ r, chain_output(spread, truth, u).ravel()))
draw.design(B, range(40, 60))

# %% [markdown] slide="slide"
# Could two different $r$ give nearly the same outputs? That depends on how much $B$ can shrink a
# vector. Recall that a matrix stretches each vector by a factor between its least and its largest
# singular value. So let $\sigma$ be the least, *counting zeros*:
#
# $$\|B\,x\| \ge \sigma\, \|x\| \quad\text{for every } x, \text{ with equality for some } x \ne 0.$$
#
# Think of $\sigma$ as the loudness of the inputs in the direction in which they are faintest.

# %%
singular_values = np.linalg.svd(B, compute_uv=False)
sigma = singular_values[-1]
the_fit = copy.deepcopy((estimate, eta, B, sigma))
print("singular values:", singular_values.round(2))

# %% [markdown] slide="slide"
# > **From the misfit to the tensor (this course).** Take a chain in which no two indices collide.
# > If the noise has norm at most $\delta$, the estimate has the misfit $\eta$, and $\sigma > 0$, then
# > $$\|P(h^*) - P(h)\| \le \frac{\delta + \eta}{\sigma}.$$
#
# *Proof.* Write $r^*$ and $r$ for the responses of the estimate and of the truth.
#
# 1. The truth's outputs $Br$ are within $\delta$ of the data $y$, and the estimate's are within
#    $\eta$. By the triangle inequality, $\|B r^* - B r\| \le \delta + \eta$.
# 2. $B$ shrinks no vector by more than the factor $\sigma$, so $\|r^* - r\| \le (\delta + \eta)/\sigma$.
# 3. Without collisions, each slot holds one entry of the tensor. So $r^* - r$ and $P(h^*) - P(h)$
#    list the same numbers, and have the same norm. ∎
#
# This is the argument of the paper's Theorems 3 and 5, with the inputs put into the lifting. Step 3
# is where the crowded design fails: there $r^* = r$ is possible with quite different tensors.

# %% slide="fragment"
print(f"the bound:  ({delta:.2f} + {eta:.2f}) / {sigma:.2f} = {(delta + eta) / sigma:.2f}")
print(f"the error, which only nature knows: {norm(dr.segre(estimate) - dr.segre(truth)):.2f}")

# %% [markdown] slide="skip"
# ### Exercise 10.2: How good are my inputs? (core)
#
# $\sigma$ needs no outputs, so you can compute it *before* an experiment. Write a function that does.
# `u` has a row for each input, and `delays` lists the slots. Make sure that it is right when there
# is very little data.


# %% tags=["exercise", "raises-exception"] slide="skip"
def sigma_of(u, delays):
    return ...


exercises.check("sigma_of", sigma_of)

# %% [markdown] slide="slide"
# ## A bar for each kernel
#
# A kernel can only be known up to scale and sign. So what we can hope to find is its **line**, the
# set of all its multiples, and the natural error is the angle $\theta$ between the estimated line and
# the true one. It runs from 0° to 90°. The ratios $1/2$ and $3$ are lines 45° apart.
#
# Why should a small error in the tensor force a small angle? For two layers the tensor is the matrix
# $P(h) = h_0 h_1^\top$, and all its columns lie on the line of $h_0$. If the estimate's columns lie on
# another line, they stick out. The picture shows by how much.

# %% slide="slide"
draw.angle()

# %% [markdown] slide="slide"
# > **The error bar (this course).** Under the same hypotheses, let $W = \|P(h^*)\|$, the product of the
# > lengths of the estimated kernels, and suppose that it is not zero. Then for each kernel
# > $$\sin\theta \le \frac{\delta + \eta}{\sigma\, W}.$$
#
# *Proof,* for layer 0 of two. Let $v$ be the unit vector of the picture: at right angles to $h_0$, in
# the plane of $h_0$ and $h_0^*$. Then $v^\top h_0 = 0$ and $v^\top h_0^* = \|h_0^*\| \sin\theta$.
#
# 1. $v$ sees nothing of the truth: $v^\top P(h) = (v^\top h_0)\, h_1^\top = 0$.
# 2. It sees this much of the estimate: $\|v^\top P(h^*)\| = \|h_0^*\| \sin\theta\, \|h_1^*\| = W \sin\theta$.
# 3. A component is never longer than the whole. So
#    $W \sin\theta = \|v^\top (P(h^*) - P(h))\|$ $\le \|P(h^*) - P(h)\| \le (\delta + \eta)/\sigma$. ∎
#
# For another layer, or more layers, apply $v$ along that layer's axis of the tensor. Nothing else
# changes. If the right-hand side is 1 or more, the statement is empty, and we say that the bar is 90°.

# %% [markdown] slide="slide"
# Read the bar as **noise and misfit, over the signal that passes through the kernel**. And notice
# what the proof never mentioned: gradient descent, the seed, or whether training had finished.
# *The bound asks nothing of the algorithm.* That is the paper's real message. With the right taps,
# whatever makes the loss small has found the layers.


# %%
def angle_between(a, b):
    return np.degrees(np.arccos(abs(a @ b) / norm(a) / norm(b)))


spread, crowded, truth, u, y, noise, delta = copy.deepcopy(the_experiment)
norm = np.linalg.norm
estimate, eta, B, sigma = copy.deepcopy(the_fit)
W = norm(estimate[0]) * norm(estimate[1])
print(f"the bar: {np.degrees(np.arcsin((delta + eta) / (sigma * W))):.1f}°")
for k in range(2):
    off, from_healthy = (angle_between(estimate[k], line) for line in (truth[k], np.array([2, 1])))
    print(f"layer {k}: {from_healthy:4.1f}° from a healthy stage, and {off:.1f}° from the truth")

# %% [markdown]
# Layer 1 is further from a healthy stage than its bar allows, so it is faulty, and that is now
# proved. But a bar of 25° cannot clear layer 0, and the real errors are far smaller. We can do better.

# %% [markdown] slide="skip"
# ### Exercise 10.3: A bar by hand (warm-up)
#
# A chain without collisions has been trained to the kernels $(3, 4)$ and $(0, 2)$, with the misfit
# $\eta = 4$. The noise has norm at most $\delta = 6$, and $\sigma = 2$. What is the bar, in degrees?

# %% tags=["exercise", "raises-exception"] slide="skip"
bar_in_degrees = ...
exercises.check("bar_in_degrees", bar_in_degrees)

# %% [markdown] slide="slide"
# ## Noise that we can see does no harm
#
# The waste is in the triangle inequality. The data $y$ are 256 numbers, but the outputs of *every*
# network of this design lie in the range of $B$, which has only 4 dimensions. Whatever part of $y$ sticks out
# of that range must be noise, and we can measure it: it is what ordinary least squares leaves over.
# Call its norm $\eta_0$. Only the rest of the noise, **hidden** within the range, can pass for a change
# of weights.

# %% slide="slide"
draw.seen_noise()

# %% [markdown] slide="slide"
# Both triangles have a right angle at the foot of $y$. By Pythagoras, the truth's outputs are at most
# $\sqrt{\delta^2 - \eta_0^2}$ from the foot, and the estimate's are $\sqrt{\eta^2 - \eta_0^2}$ from it. Go from one
# to the other by way of the foot, and not by way of $y$. The rest of the proof is unchanged.
#
# > **The sharper bar (this course).**
# > $$\sin\theta \le \frac{\sqrt{\delta^2 - \eta_0^2} + \sqrt{\eta^2 - \eta_0^2}}{\sigma\, W}.$$

# %%
spread, crowded, truth, u, y, noise, delta = copy.deepcopy(the_experiment)
norm = np.linalg.norm
estimate, eta, B, sigma = copy.deepcopy(the_fit)
W = norm(estimate[0]) * norm(estimate[1])

eta_0 = norm(y.ravel() - B @ np.linalg.lstsq(B, y.ravel())[0])
hidden, untrained = np.sqrt(delta**2 - eta_0**2), np.sqrt(eta**2 - eta_0**2)
print(f"η₀ = {eta_0:.2f}. The numerator falls from {delta + eta:.2f} to {hidden + untrained:.2f}.")
print(f"the bar: {np.degrees(np.arcsin((hidden + untrained) / (sigma * W))):.2f}°")

# %% [markdown] slide="slide"
# The package does all of this in one call. `dr.certify` takes weights that were trained by any means,
# and the data. For these bars it trains nothing.

# %%
monitor = dr.conv_chain(64, spread)
result = dr.certify(monitor, estimate, inputs=u, outputs=y)
print("bars in degrees:", np.degrees(result.angles(delta)).round(2))

# %% [markdown] slide="slide"
# One thing is still unfair: we used $\delta$, and only nature knows it. But suppose that the noise is
# *white and Gaussian*: independent from sample to sample, with one unknown size. Such noise favours no
# direction. We see it in 252 directions, so we can estimate how much hides in the other 4: about
# $\eta_0 \sqrt{4/252}$.
#
# The ratio of the hidden part to the seen part has a known law, whatever the size of the noise
# (classical: its square, times $252/4$, follows Fisher's $F$ distribution). Allow for the value that is
# exceeded one time in twenty. That gives a $\delta$ from the data alone, and its bars hold with 95%
# **confidence**: in at least 95% of such experiments, every true kernel is within its bar.

# %% slide="fragment"
from scipy.stats import f as fisher

likely_delta = eta_0 * np.sqrt(1 + fisher.ppf(0.95, 4, 252) * 4 / 252)
print("bars at 95% confidence:", np.degrees(result.angles(likely_delta)).round(1))

# %% [markdown] slide="slide"
# From four noisy recordings and nothing else, we can say: **replace layer 1, and keep layer 0.**
#
# An engineer would rather have the echoes themselves, each with its error. Shown by itself, a result
# gives those. It first fits the network afresh, and tests whether noise can explain the residual.
# Then it scales each kernel to a largest weight of 1, and puts a 95% confidence interval on the other weight.

# %% slide="slide"
result

# %% [markdown]
# Layer 0 has an echo half as loud as its sound, as a healthy stage should. In layer 1 the *echo* is the
# largest weight, and the sound is a third of it.
#
# These intervals are of another kind than our bars. They are **estimated**, by the classical method of
# least squares: treat the outputs as linear in the weights near the best fit, and ask how far the noise
# could move that fit. This is an approximation, and not a proof. In return it is tighter, and it does
# not need a design without collisions.

# %% [markdown] slide="slide"
# ## Watch the cones close
#
# The bar holds at every epoch, not only at the last. The widget trains both designs side by side.
# Each disc is the plane of a kernel's two weights. The dashed lines are the true kernels, the numbered
# lines are the estimates, and the green cone round an estimate is its proven bar, at 95% confidence.
#
# **Predict.** As training goes on, can a true kernel fall outside its cone? And will the crowded
# design earn a cone if its estimate happens to be right?

# %% slide="slide"
draw.TrainingCones()

# %% [markdown] slide="slide"
# - Drag **Epoch** to the end. Both losses reach the noise. One pair of cones closes round the truth,
#   while the other design settles calmly on the wrong lines.
# - Choose **Seed** 2. The crowded network is now right. Why does it still have no bar?
# - Set **Inputs** to white noise, which is as loud as the heartbeat. Why are the cones narrower?
#   Then try one tone.

# %% [markdown] slide="slide"
# ## Poor inputs void the bar
#
# Good taps are not enough: the inputs must also ask the right questions. Delay a pure tone, and you
# get a mixture of a sine and a cosine of the same frequency. So all four columns of $B$ lie in one
# plane, and $\sigma = 0$, however many pairs we record.

# %%
tone = np.sqrt(2) * np.cos(2 * np.pi * np.arange(256) / 16).reshape(4, 64)
y_tone = chain_output(spread, truth, tone) + noise
tone_runs = {f"seed {seed}": train_chain(spread, tone, y_tone, seed) for seed in (1, 2)}
print_runs(tone_runs)
dr.certify(monitor, tone_runs["seed 1"][0][-1], inputs=tone, outputs=y_tone)

# %% [markdown]
# Again there is one loss and two answers, and this time both are wrong. (A real tone counts as two
# frequencies, one turning each way.) The cure is different too. No input can tell twins
# apart, but $\sigma = 0$ is cured by other inputs: they need at least as many frequencies as there are
# slots, and at least as many output values.
#
# "No bar" means that nothing is proven. It does not mean that the estimate is wrong.

# %% [markdown] slide="skip"
# ### Exercise 10.4: An impostor (core)
#
# Take the spread design with $N = 4$, the single input $(1, 0, -1, 0)$, and no noise. Find two kernels
# that give the same output as the truth, $(2, 1)$ and $(1, 3)$, although one of them is at least 20°
# from the true one.

# %% tags=["exercise", "raises-exception"] slide="skip"
impostor = ([...], [...])
exercises.check("impostor", impostor)

# %% [markdown] slide="slide"
# ## In a tree, each kernel has its own bar
#
# In a chain the whole signal passes through every kernel, so all the bars are equal. In a tree an edge
# carries only the paths through it. The proof adapts in two places, as long as no two valid indices
# collide (the *per-path NSP* of lesson 7).
#
# - $B$ has a column for each slot: the input at that slot's leaf, delayed by its shift. The first bound
#   then limits the sum of the squared errors of all the paths' tensors.
# - Apply $v$ to each path through the edge, square, and add. The bar is the same formula, where $W^2$
#   now sums $\|P(h^*)\|^2$ over just those paths.
#
# Here is the Haar tree of depth 2, with one kernel, `ad`, turned down to a fiftieth. Each leaf gets its
# own stretches of the heartbeat. This time we let `dr.recover` do the training: it minimises the same
# loss, by a faster method.
#
# **Predict.** The leaf `ad` feeds the edge `a`. Which kernels will get a wide bar: `ad`, `a`, or all?

# %% slide="slide"
tree = dr.haar_tree(64, depth=2)
weights = tree.parameters([[1, 1], [1, -1], [1, 1], [0.02, -0.02], [1]])  # a, d, aa, ad, d_
rng = np.random.default_rng(4)
starts = rng.integers(192, size=(20, 3, 1))  # 20 pairs, 3 leaves
signals = ecg_inputs.ravel()[starts + np.arange(64)]
clean = np.array([tree.apply(weights, pair) for pair in signals])
dr.recover(tree, inputs=signals, outputs=clean + 0.05 * rng.normal(size=clean.shape))

# %% [markdown]
# The table gives estimated intervals, and they tell the same story as the formula. Only the faint
# kernel is in doubt. The edge `a` is safe, because the loud path from `aa` passes through
# it too. A single bound for the whole tree would have had to be as wide as the worst kernel's.

# %% [markdown] slide="skip"
# ### Exercise 10.5: The bar is attained (challenge)
#
# Could a cleverer proof give a smaller bar? Take the spread design with $N = 4$ and a clap as the one
# input, so that $B = I$ and $\sigma = 1$. The estimate $(2, 1)$, $(1, 3)$ fits the data exactly, and
# $\delta = 1$. Since $W = \sqrt{50}$, the bar is $\arcsin(1/\sqrt{50})$. Find a truth whose response is
# within 1 of the data, and whose layer 0 is off by the whole bar.

# %% tags=["exercise", "raises-exception"] slide="skip"
worst_truth = ([...], [...])
exercises.check("worst_truth", worst_truth)

# %% [markdown] slide="slide"
# ## Optional: which member of the class does training choose?
#
# Doubling one layer and halving the other leaves the loss alone, so the loss cannot choose between
# them. Yet our runs end with layers of nearly equal length. The reason is a conservation law. Imagine
# steps so short that the weights move along a smooth curve, with velocity minus the gradient. This is
# called **gradient flow**.
#
# > **Balance is conserved (classical).** Under gradient flow, $\|h_0\|^2 - \|h_1\|^2$ never changes.
#
# Small starting weights make that difference small, and so it stays small while both layers grow.
# Our steps are finite, so we see the law only approximately.

# %%
for epoch in (0, 30, 100, 1500):
    first, second = (spread_runs["seed 1"][0][epoch] ** 2).sum(axis=1)
    print(f"epoch {epoch:4}: {first:.2f} - {second:.2f} = {first - second:.2f}")

# %% [markdown] slide="skip"
# ### Exercise 10.6: Prove the conservation law (written proof, optional)
#
# Write $L(h_0, h_1)$ for the loss, and $\nabla_0 L$ and $\nabla_1 L$ for its gradients in the two
# layers. Use only the fact that $L(\lambda h_0, h_1/\lambda) = L(h_0, h_1)$ for every $\lambda > 0$.

# %% [markdown] tags=["exercise"] exercise="conservation" slide="skip"
# *Write your proof here.*

# %% [markdown] slide="skip"
# <details><summary>Hint</summary>
#
# Differentiate that identity in $\lambda$, at $\lambda = 1$. Separately, differentiate $\|h_0\|^2$ in time.
#
# </details>
#
# <details><summary>Model answer</summary>
#
# 1. The left side of the identity does not depend on $\lambda$, so its derivative is zero. By the chain
#    rule, at $\lambda = 1$ this says $\langle \nabla_0 L, h_0 \rangle - \langle \nabla_1 L, h_1 \rangle = 0$.
# 2. Under the flow, $h_k$ has the velocity $-\nabla_k L$. So $\|h_k\|^2$ changes at the rate
#    $-2 \langle \nabla_k L, h_k \rangle$.
# 3. By step 1 the two rates are equal, so the difference is constant. ∎
#
# </details>

# %% [markdown] slide="slide"
# ## Recap
#
# - Training makes the misfit $\eta$ small. That alone says nothing about the layers: two runs can reach
#   one loss and blame different stages.
# - The outputs are linear in $P(h)$. Without collisions, each kernel obeys
#   $\sin\theta \le (\delta + \eta)/(\sigma W)$, whatever trained it.
# - Noise that no network could have made does not count, and it tells us how much does.
# - A bar needs three things: **taps** that do not collide, **inputs** with $\sigma > 0$, and enough
#   **signal** through the kernel. It also assumes that the truth is a network of this design, and that
#   the signals wrap round. (On a recording that does not, the package leaves out the samples at the
#   borders.) Our 95% needed white noise as well.
#
# For your own weights: `dr.certify(net, h, inputs=u, outputs=y)`.

# %% slide="skip"
exercises.progress()

# %% [markdown] slide="skip"
# **Further reading.** Andrew Saxe, James McClelland and Surya Ganguli, *Exact solutions to the nonlinear
# dynamics of learning in deep linear neural networks* ([arXiv:1312.6120](https://arxiv.org/abs/1312.6120)),
# study pauses in the loss of deep linear networks. Simon Du, Wei Hu and Jason Lee, *Algorithmic
# regularization in learning deep homogeneous models: layers are automatically balanced*
# ([arXiv:1806.00900](https://arxiv.org/abs/1806.00900)), prove that training keeps the layers about equally long.
#
# **Next.** This is the end of the short route. For the paper's theorems, go back to
# [2. The geometry of rank one](02_rank_one_geometry.ipynb). For practice, go on to
# [11. Sparsity](11_sparsity.ipynb), or take a network of yours to [lesson 9](09_your_own_network.ipynb).
