"""A report in words: the same sections as plain text, and as HTML with pictures."""

from __future__ import annotations

import math
import textwrap
from html import escape
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._display import counted, image_html, in_words
from .._types import Layers
from ..networks.convolutional import ConvNetwork
from ..networks.shifts import size_text
from ..stability.minima import in_sentences
from ..stability.results import NSPResult, gamma_text
from .findings import Findings
from .layers import ByLayer

if TYPE_CHECKING:
    from ..display.style import Picture

_GLOBAL = "Global: for all weights that the family allows"
_WITNESS = "Witness: a worst case, in which two sets of weights have one X"
_TWIN = "A twin: other weights with the same X"
_LAYERS = "Each layer, from exact data and up to scale"
_REDESIGN = "For a guarantee, try a new design, and check that it still fits your data: "
_TWINS = {"unique": "none", "twins": "some", "undecided": "undecided"}
_NAMES = ("yours", "twin")
_BLUE, _RED = "#0072B2", "#D55E00"
_COLOURS = {"holds": _BLUE, "unique": _BLUE, "fails": _RED, "twins": _RED, "undecided": "#767676"}


class _Row(NamedTuple):
    question: str
    answer: str
    reason: str


def as_text(report: Findings, layers: ByLayer | None) -> str:
    """The report for a terminal."""
    lines = [
        *textwrap.wrap(_headline(report, layers), 88),
        *textwrap.wrap(_description(report), 88),
    ]

    def add(text: str, first: str, later: str) -> None:
        lines.extend(
            textwrap.wrap(
                text, 88, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
            )
        )

    lines += ["", "What to do next"]
    for step in _advice(report, layers):
        add(step, "  - ", "    ")
    if layers:
        lines += ["", _LAYERS]
        for sentence in in_sentences(report.net, layers.verdicts, layers.survivors):
            add(sentence, "  ", "      ")
    if (other := _other_weights(report, layers)) and report.h:
        lines += ["", other[0]]
        for name, weights in zip(_NAMES, (report.h, other[1]), strict=True):
            add(f"{name}: {_weights_text(weights)}", "  ", "      ")
    for title, rows in _tables(report).items():
        lines += ["", title]
        for row in rows:
            lines.append(f"  {row.question}: {row.answer}")
            add(row.reason, "      ", "      ")
    if witness := report.per_path.witness or report.nsp.witness:
        lines += ["", _witness_title(report)]
        for name, weights in zip(("first", "second"), witness, strict=True):
            add(f"{name}: {_weights_text(weights)}", "  ", "      ")
    return "\n".join(lines)


def as_html(report: Findings, layers: ByLayer | None) -> str:
    """The report for a notebook: one screen, and the details folded. All text is escaped."""
    from ..display import report as draw

    def heading(text: str) -> str:
        return f'<div style="margin:10px 0 2px"><strong>{escape(text)}</strong></div>'

    net, on, twins = report.net, report.family.union, report.twins
    steps = "".join(f"<li>{escape(step)}</li>" for step in _advice(report, layers))
    parts = [
        f'<div style="font-size:1.15em"><strong>{escape(_headline(report, layers))}</strong></div>',
        f"<div>{escape(_description(report))}</div>",
        heading("What to do next") + f'<ul style="margin:0">{steps}</ul>',
    ]
    if layers:
        sentences = " ".join(in_sentences(net, layers.verdicts, layers.survivors))
        parts.append(heading(_LAYERS) + f"<div>{escape(sentences)}</div>")
    if (other := _other_weights(report, layers)) and report.h:
        parts += [heading(other[0]), _image(draw.witness(net, report.h, other[1], on, _NAMES))]
    details = [_image(draw.network(net, report.per_path.collision, on))]
    cell = '<td style="text-align:left;vertical-align:top;width:{}%">{}</td>'
    for title, answers in _tables(report).items():
        table = "".join(
            f"<tr>{cell.format(20, escape(question))}"
            f"{cell.format(18, f'<strong>{escape(answer)}</strong>')}"
            f"{cell.format(62, escape(reason))}</tr>"
            for question, answer, reason in answers
        )
        details += [heading(title), f'<table style="margin:0;width:100%">{table}</table>']
    if witness := report.per_path.witness or report.nsp.witness:
        # It is the news only if no weights were given, and it shows more than a rescaling.
        place = parts if twins is None and report.per_path.witness else details
        place += [heading(_witness_title(report)), _image(draw.witness(net, *witness, on))]
    colour = _COLOURS[report.per_path.status if twins is None else twins.status]
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:800px;padding:2px 12px;'
        f'line-height:1.45;border-left:4px solid {colour}">{"".join(parts)}'
        '<details style="margin-top:10px"><summary>Details: the network, and every verdict with '
        f"its reason</summary>{''.join(details)}</details></div>"
    )


def _image(picture: Picture) -> str:
    return f"<div>{image_html(picture.saved(), picture.alt, picture.css_width)}</div>"


def _other_weights(report: Findings, layers: ByLayer | None) -> tuple[str, Layers] | None:
    """A twin, or else a near-twin, with a title."""
    if report.twins is not None and report.twins.examples:
        return _TWIN, report.twins.examples[0]
    if layers and (near := layers.near_twin):
        return f"A near-twin: other weights that miss X by {100 * near.gap:.2g}%", near.h
    return None


def _headline(report: Findings, layers: ByLayer | None) -> str:
    net, twins, local = report.net, report.twins, report.local
    if isinstance(net, ConvNetwork) and net.stack and not net.stack.interior:
        return "At this size every output touches a border, so no verdict here covers the module."
    if twins is None or local is None:
        return {
            "holds": "Globally, X determines the tensor of every path, stably.",
            "fails": "Globally, X does not always determine the layers.",
            "undecided": "Globally, the question is undecided.",
        }[report.per_path.status]
    if local.fragile:
        return f"{twins.headline} Near them, X barely determines the weights: noise swamps it."
    if twins.status != "twins" and layers and (near := layers.near_twin):
        return f"{twins.headline} But other weights come within {100 * near.gap:.2g}% of X."
    if twins.status == "undecided" and local.status == "holds":
        return f"{twins.headline} There is none nearby."
    return twins.headline


def _description(report: Findings) -> str:
    net = report.net
    on = report.family.union
    used = counted(int(on.sum()), "parameter") + " in use" * (not on.all())
    size = f"{counted(net.depth, 'layer')} and {used}"
    if isinstance(net, ConvNetwork):
        leaves = counted(len(net.leaves), "leaf", "leaves")
        kind = f"A convolutional network with {leaves}, {size}, on "
        kind += "images of size " if net.shifts.on_image else "signals of length "
        kind += size_text(net.in_user_units(net.n))
        kind += f", with {net.channels} outputs" * (net.channels > 1)
    else:
        kind = f"A structured network with {size}, whose product is {net.shape[0]}×{net.shape[1]}"
    scope = net.stack.scope if isinstance(net, ConvNetwork) and net.stack else ""
    return f"{kind}. Family: {report.family}. {scope}".strip()


def _verdict(result: NSPResult) -> str:
    known = result.status != "fails" and result.gamma != (1, math.inf)
    return f"{result.status}, {gamma_text(result.gamma)}" if known else result.status


def _tables(report: Findings) -> dict[str, list[_Row]]:
    overlap, sigma, nsp, omitted = report.overlap, report.sigma, report.nsp, report.omitted
    same = nsp.reason == report.per_path.reason
    rows = [
        _Row("Per-path NSP", _verdict(report.per_path), report.per_path.reason),
        _Row("NSP of Definition 1", _verdict(nsp), "For the same reason." if same else nsp.reason),
        _Row("The {0,1} test", "not run", omitted["overlap"])
        if overlap is None
        else _Row("The {0,1} test", "passes" if overlap else "fails", overlap.reason),
        _Row("Lower RIP constant", "not computed", omitted["sigma"])
        if sigma is None
        else _Row("Lower RIP constant", f"σ = {sigma:.4g}", "Alone it says nothing on recovery."),
    ]
    if (local := report.local) is None or (twins := report.twins) is None:
        return {_GLOBAL: rows}
    near = [_Row("Locally identifiable", local.status, local.reason)]
    if local.status == "holds":
        meaning = "To first order, the relative error in P is at most κ times that in X."
        near.append(_Row("Noise amplification", f"κ = {local.amplification:.3g}", meaning))
    own = [_Row("Other networks with this X", _TWINS[twins.status], twins.reason)]
    return {
        "Twins: for the given weights": own,
        _GLOBAL: rows,
        "Local: only near the given weights": near,
    }


def _witness_title(report: Findings) -> str:
    return _WITNESS if report.per_path.witness else "Witness against Definition 1 only"


def _weights_text(h: Layers) -> str:
    """The first weights that are not zero, as [layer][position]."""
    used = [(k, i) for k, layer in enumerate(h) for i in np.flatnonzero(layer)]
    entries = [f"[{k}][{i}] = {h[k][i]:.3g}" for k, i in used[:16]]
    rest = [f"and {len(used) - 16} more"] if len(used) > 16 else ["all else 0"]
    return ", ".join(entries + rest * (len(entries) < sum(map(len, h))))


def _advice(report: Findings, layers: ByLayer | None) -> list[str]:
    status, local, twins, steps = report.per_path.status, report.local, report.twins, []
    if status == "holds":
        factor = report.per_path.gamma[1] / report.sigma if report.sigma else 0
        value = f" ≈ {factor:.3g} (δ+η)" if 0 < factor < math.inf else ""
        family = " and the same family" * (not report.family.is_full)
        steps.append(
            f"Fit your data with dr.recover{family}. On the paths, the error in P is at most "
            f"(γ/σ)(δ+η){value}, where δ is the noise in X and η the residual."
        )
        if local is not None and local.status != "holds":
            steps.append("Look for a kernel of zeros, which hides the other kernels on its paths.")
    elif local is None or twins is None or layers is None:
        steps.append("The worst case may not be yours: give weights as h= to look for twins.")
    elif twins.status == "twins":
        names = report.net.layer_names()
        safe = [name for k, name in names.items() if layers.verdicts[k] == "determined"]
        which = in_words(
            [name for name in names.values() if name not in safe] or ["single kernels"]
        )
        steps.append(
            f"Do not interpret {which if safe else 'single layers'}: no amount of data can tell "
            "your weights from a twin's. Rely on the product X, or change the design and train "
            "again."
        )
        if safe:
            steps.append(f"You may interpret {in_words(safe)}, on which all the twins agree.")
    elif near := layers.near_twin:
        steps.append(
            f"Interpret single layers only if the error in X is well below {50 * near.gap:.2g}%. "
            "From that much noise on, the near-twin can fit better than your weights. With "
            "recordings, dr.certify says whether yours are accurate enough."
        )
    elif local.fragile:
        steps.append("Do not interpret single layers unless the noise is far below 1/κ of X.")
    elif twins.status == "unique" and local.status == "holds":
        steps.append(
            "You may interpret the layers if X is accurate: a small relative error in X grows by "
            f"at most κ = {local.amplification:.3g}, to first order. Without the NSP no "
            "error bound is proven, but dr.certify estimates intervals from your data."
        )
    elif twins.status == "unique":
        steps.append("Exact data determine the layers, but nothing bounds the effect of noise.")
    elif local.status == "holds":
        steps.append(
            "Trust a fit only if you know that it is near these weights: distant weights may fit "
            "as well, and dr.recover may return those."
        )
    else:
        steps.append("Rely on the product X, and do not interpret single layers.")
    steps += [
        f"{'Or: ' if i else _REDESIGN}{repair.description} Checked: the per-path NSP "
        f"then holds, with γ = {repair.gamma:.4g} "
        f"(use .repairs[{i}].net together with .repairs[{i}].family)."
        for i, repair in enumerate(report.repairs)
    ]
    if status != "holds" and not report.repairs:
        steps.append(
            "No simple repair was found. Try fewer paths between the same nodes, or fewer supports."
            if isinstance(report.net, ConvNetwork) and status == "fails"
            else "For a global guarantee, try smaller supports, or more measurements."
        )
    return steps
