"""The right-hand sides of Theorems 1 to 5. Use them as ``dr.bounds.NAME``.

Where the course sharpens or repairs a theorem, ``form="paper"`` gives the statement of Malgouyres
and Landsberg and ``form="course"`` the course's. When layers differ in size, the paper's KS is the
number of parameters and its S the largest size. Throughout, μ = max(‖P(h)‖∞, ‖P(g)‖∞), and `noise`
is δ + η.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from .._checks import as_layers, as_pair, non_negative, norm_order
from .._messages import Explained, card
from .._scaling import from_log2, ldexp, log2, norm
from .._types import Array, Layers, Parameters
from ..networks.base import Network, as_network
from ..networks.convolutional import ConvNetwork
from ..networks.families import Family, FamilyLike, read_family
from ..tensors.distance import class_distance, log2_peak
from ..tensors.segre import scaled_segre
from .convolutional.engine import ConvEngine
from .verdicts import Engine, engine_for, sigma

__all__ = ["Bound", "theorem1", "theorem2", "theorem3", "theorem3_distance", "theorem4", "theorem5"]

Form: TypeAlias = Literal["paper", "course"]

_SLACK = 1 + 1e-9  # rounding in a sharp γ must not refute the constant that it meets exactly


@dataclass(frozen=True, repr=False)
class Bound(Explained):
    """One theorem's bound in one case.

    Attributes
    ----------
    name, form
        Which theorem, and whether as in the ``"paper"`` or in the ``"course"``.
    value
        The right-hand side, computed even when the hypotheses fail, to show what breaks.
    applies
        Whether the stated hypotheses are met; None if that cannot be told.
    proven
        Whether the bound can be relied on. It differs from `applies` only for the paper's
        Theorem 5 with p < 2.
    reason
        Which hypothesis fails, if any.
    """

    name: str
    form: Form
    value: float
    applies: bool | None
    proven: bool
    reason: str

    def __repr__(self) -> str:
        doubt = ", proven=False" if self.applies and not self.proven else ""
        return f"Bound({self.name}, {self.form}: {self.value:.4g}, applies={self.applies}{doubt})"

    def _repr_html_(self) -> str:
        source = "the paper" if self.form == "paper" else "this course"
        return card(f"{self.name} ({source}): {self.value:.4g}", {}, self.reason)


def theorem1(
    h: Parameters, g: Parameters, p: float = 2, q: float = 2, *, form: Form = "paper"
) -> Bound:
    """Bound d_p([h], [g]) by C (KS)^(1/p) μ^(1/K − 1) ‖P(h) − P(g)‖_q.

    The paper has C = 7 and assumes ‖P(h) − P(g)‖∞ ≤ μ/2. The course has C = 2 and assumes nothing.

    Examples
    --------
    >>> theorem1([[1, 1], [1, 0]], [[1, -1], [0, 1]], math.inf, math.inf, form="course")
    Bound(Theorem 1, course: 2, applies=True)
    """
    (first, second), p, q = as_pair(h, g), norm_order(p), norm_order(q, "q")
    (a, a_power), (b, b_power) = scaled_segre(first), scaled_segre(second)
    power = max(a_power if a.any() else b_power, b_power if b.any() else a_power)
    a, b = ldexp(a, a_power - power), ldexp(b, b_power - power)
    unmet = ""
    if _is_paper(form):
        far = norm(a - b, math.inf) > max(norm(a, math.inf), norm(b, math.inf)) / 2
        unmet = _zero_layer(first, second) or ("‖P(h) − P(g)‖∞ is above μ/2." if far else "")
    size = to_distance(first, second, log2(norm(a - b, q)) + power, p, form)
    return _bound("Theorem 1", form, size, unmet)


def theorem2(h: Parameters, g: Parameters, q: float = 2) -> Bound:
    """Bound ‖P(h) − P(g)‖_q by S^((K−1)/q) K^(1 − 1/q) μ^(1 − 1/K) d_q([h], [g])."""
    (first, second), q = as_pair(h, g), norm_order(q, "q")
    depth, peak = len(first), max(log2_peak(first), log2_peak(second))
    size = (depth - 1) / q * log2(max(map(len, first))) + (1 - 1 / q) * log2(depth)
    size += _power(peak, 1 - 1 / depth) + log2(class_distance(first, second, q))
    return _bound("Theorem 2", "paper", size, _zero_layer(first, second))


def theorem3(
    net: Network, noise: float, family: FamilyLike = None, *, per_path: bool = False
) -> Bound:
    """Bound ‖P(h*) − P(h)‖ by (γ / σ_𝓜)(δ + η), under the NSP.

    With `per_path`, the course's variant: the norm leaves out the indices that A sends to zero.

    Examples
    --------
    >>> from deeprecover_nb import conv_chain
    >>> theorem3(conv_chain(4, [[0, 1], [0, 2]]), 0.1)
    Bound(Theorem 3, paper: 0.05, applies=True)
    """
    size, unmet = tensor_error(engine_for(net, family), noise, bool(per_path))
    return _bound("Theorem 3", "course" if per_path else "paper", size, unmet)


def theorem3_distance(
    net: Network,
    h: Parameters,
    g: Parameters,
    noise: float,
    family: FamilyLike = None,
    p: float = 2,
    *,
    form: Form = "paper",
) -> Bound:
    """Bound d_p between the truth and the estimate, by putting `theorem3` into `theorem1`.

    The paper's form needs (γ / σ_𝓜)(δ + η) ≤ μ/2. If only the estimate is known, give it as both
    `h` and `g`: a smaller μ only weakens the bound.
    """
    first, second = as_layers(h, "h", as_network(net).sizes), as_layers(g, "g", net.sizes)
    engine, p = engine_for(net, family), norm_order(p)
    error, unmet = tensor_error(engine, noise, False)
    unmet = unmet or _outside(engine.family, first, second)
    if _is_paper(form):
        loud = error > max(log2_peak(first), log2_peak(second)) - 1
        unmet = unmet or _zero_layer(first, second) or ("(γ/σ)(δ+η) is above μ/2." if loud else "")
    return _bound("Theorem 3", form, to_distance(first, second, error, p, form), unmet)


def theorem4(net: Network, constant: float, family: FamilyLike = None) -> Bound:
    """Return γ = C S^((K−1)/2) √K σ_max, which stable recovery with the constant C implies.

    The hypothesis is that d_2 ≤ C μ^(1/K − 1) ‖e‖ for every truth and every estimate with
    η ≤ ‖e‖. It is met if the course's Theorem 3 proves it, which takes C ≥ 4 √(KS) γ / σ_𝓜. It is
    not if the best γ is known to exceed the value. In between, `applies` is None.
    """
    constant, engine = non_negative(constant, "The constant"), engine_for(net, family)
    lower, upper = engine.check_nsp(False).gamma
    size = log2(constant) + (net.depth - 1) / 2 * log2(max(net.sizes)) + log2(net.depth) / 2
    value = from_log2(size + engine.log2_norm(), "The bound")
    if lower > max(value, 1) * _SLACK:
        reason = (
            f"The best γ is at least {lower:.4g}, so recovery is not stable with this constant."
        )
        return Bound("Theorem 4", "paper", value, False, False, reason)
    if constant >= 4 * math.sqrt(sum(net.sizes)) * upper / sigma(engine):
        return Bound("Theorem 4", "paper", value, True, True, "Theorem 3 proves the hypothesis.")
    reason = "Stable recovery with this constant is neither proved nor refuted."
    return Bound("Theorem 4", "paper", value, None, False, reason)


def theorem5(
    net: ConvNetwork,
    h: Parameters,
    noise: float,
    family: FamilyLike = None,
    p: float = 2,
    *,
    form: Form = "paper",
    responses: bool = False,
) -> Bound:
    """Bound δ_p between the truth and an estimate whose support is in the family.

    The paper's bound is 7 (KS)^(1/p) (δ + η) / (√N ε^(K−1)), where h is the truth and ε its least
    kernel in sup norm, and it assumes the {0,1} test. It is proved for p ≥ 2, and false for p < 2.

    The course's is 2 L^(1/p) #paths^max(0, 1/p − 1/2) (δ + η) / (√N ε^(K−1)), for every p, and it
    assumes the per-path NSP. L is the most taps on a path, ε^K is the least ‖P(h^path)‖∞, and h may
    be the truth or the estimate.

    With `responses`, δ and η are measured on the impulse responses, and √N becomes 1.
    """
    if not isinstance(net, ConvNetwork):
        raise TypeError("Theorem 5 is about a ConvNetwork. For other networks, use theorem3.")
    layers, p = as_layers(h, sizes=net.sizes), norm_order(p)
    engine = ConvEngine(net, read_family(net, family))
    peaks = np.array([log2(np.abs(kernel).max()) for kernel in net.kernels(layers)])
    if _is_paper(form):
        size, weakest = log2(7) + log2(sum(net.sizes)) / p, float(peaks.min())
        unmet = "" if engine.overlap_test() else "The {0,1} test fails."
    else:
        taps = _over_paths(net, np.array([len(edge.taps) for edge in net.edges]), np.maximum)
        paths = _over_paths(net, np.zeros(len(net.edges)), np.logaddexp2)
        size = 1 + log2(taps) / p + max(0, 1 / p - 1 / 2) * paths
        weakest = -_over_paths(net, -peaks, np.maximum) / net.depth
        unmet = "The per-path NSP fails." if engine.collision else ""
    size += log2(non_negative(noise, "The noise")) - (0 if responses else log2(net.shifts.size) / 2)
    unmet = unmet or _outside(engine.family, layers)
    if weakest == -math.inf and net.depth > 1:
        return _bound("Theorem 5", form, math.inf, unmet or "A kernel is zero, so ε = 0.")
    bound = _bound("Theorem 5", form, size - _power(weakest, net.depth - 1), unmet)
    if form == "paper" and p < 2 and not unmet:
        reason = "The hypotheses are met, but the proof needs p ≥ 2. Use form='course'."
        return Bound(bound.name, form, bound.value, True, False, reason)
    return bound


def _bound(name: str, form: Form, logarithm: float, unmet: str) -> Bound:
    reason = f"The hypotheses are not met. {unmet}" if unmet else "The hypotheses are met."
    return Bound(name, form, from_log2(logarithm, "The bound"), not unmet, not unmet, reason)


def _is_paper(form: Form) -> bool:
    if form not in ("paper", "course"):
        raise ValueError(f"form must be 'paper' or 'course', not {form!r}.")
    return form == "paper"


def _zero_layer(h: Layers, g: Layers) -> str:
    return "" if all(layer.any() for layer in h + g) else "A layer is zero."


def _outside(family: Family, *networks: Layers) -> str:
    inside = all(map(family.allows, networks))
    return "" if inside else "The weights lie on no support of the family."


def _power(logarithm: float, exponent: float) -> float:
    """The logarithm of x^exponent, with 0^0 = 1."""
    return logarithm * exponent if exponent else 0.0


def to_distance(h: Layers, g: Layers, error: float, p: float, form: Form) -> float:
    """Theorem 1, from the logarithm of an error in P to that of a bound on d_p."""
    if math.isinf(error):
        return error
    scale = _power(max(log2_peak(h), log2_peak(g)), 1 / len(h) - 1)
    return log2(7 if form == "paper" else 2) + log2(sum(map(len, h))) / p + scale + error


def tensor_error(engine: Engine, noise: float, per_path: bool) -> tuple[float, str]:
    """log₂ of Theorem 3's bound on the tensors, and the hypothesis that is not met, if any."""
    noise, verdict = non_negative(noise, "The noise"), engine.check_nsp(per_path)
    if verdict.status != "holds":
        return math.inf, "The NSP fails." if verdict.status == "fails" else "The NSP is undecided."
    unit, exponent = engine.lower_rip()  # a float may hold the bound, but not σ
    return log2(verdict.gamma[1]) - log2(unit) - exponent + log2(noise), ""


def _over_paths(net: ConvNetwork, on_edges: Array, combine: np.ufunc) -> float:
    """Add up the edges' numbers along every path, and combine the paths without listing them."""
    totals = np.zeros(1)
    for layer in net.wiring:
        first = layer.first_taps
        arriving = totals[layer.target[first]] + on_edges[layer.edge[first]]
        totals = np.full(layer.sources, -np.inf)
        combine.at(totals, layer.source[first], arriving)
    return float(combine.reduce(totals))
