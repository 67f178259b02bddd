"""A case in an address."""

import base64
import json
import random
import zlib
from dataclasses import replace

import pytest

import deeprecover_nb as dr
from deeprecover_nb.playground.case import from_saved
from deeprecover_nb.playground.editor import Editor
from deeprecover_nb.playground.links import read_link, write_link
from deeprecover_nb.playground.presets import PRESETS
from tools.book.bridge import shown

# The Haar tree with tap 2 added to its first edge. Links are handed out: never change this one.
HANDED_OUT = (
    "case1=eNqtks1ugzAQhF-l2vNEioH8lFdBFnKxQ1EdjIwBRSjv3nXaShCpJ3LzrD-PZywXNKnRWBMIxR5CYqaL81cVKCdtTO"
    "dN5Ubjd-3HW2vC5PwXgXjQN66lXID-pvlM4dYZPla5dnR2CEwoy3TkjiCja9NTXszUu8FXkVS8G5SvTbzNOxceuosUZ0GCFB"
    "kOOOKEM94heCggEogUIoM4yDsWbvqlbmoVTm3z0q_z0uXSSy-8nvOvC2xs8FRh63usSqj_W-hyXbdckczSRV0be2Nd_CbhvyZ"
    "OMv7mn_UZafKQWZTJniXSVEoJmkxTfwY2awdr7_IbcxvYdg"
)


def packed(text):
    return "case1=" + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode()


def changed(place, value):
    parts = json.loads(zlib.decompress(base64.urlsafe_b64decode(HANDED_OUT[6:] + "==")))
    parts[place] = value
    return packed(json.dumps(parts))


def test_links_that_were_handed_out_still_open():
    assert read_link(HANDED_OUT) == PRESETS["haar"].case.toggled(0, (0, 2))
    assert read_link(HANDED_OUT.replace("=", "%3D")) == read_link(HANDED_OUT)
    for name in ("haar", "moved", "short", "db2", "mixed", "crowded"):
        assert read_link(name) == read_link(name.upper()) == name


def test_any_case_comes_back_whole():
    editor, rng = Editor(), random.Random(0)
    for _ in range(150):
        name, control = rng.choice(list(editor.controls().items()))
        editor.use(name, rng.choice(control["options"] or [("", not control["value"])])[1])
        assert read_link(write_link(editor.case)) == editor.case


def test_a_files_case_comes_back_without_its_weights():
    net = dr.ConvNetwork(5, [(("é", 1), 0, [-1, 7]), ("<b>", ("é", 1), [0, 2])])
    case = from_saved(dr.SavedNetwork(net, None, net.parameters([[1, 2], [3, 4]])))
    assert read_link(write_link(case)) == replace(case, weights=None)


def test_no_cut_and_no_changed_letter_gives_another_case():
    for place in range(1, len(HANDED_OUT) - 1):
        other = "A" if HANDED_OUT[place] != "A" else "B"
        for link in (HANDED_OUT[:place], HANDED_OUT[:place] + other + HANDED_OUT[place + 1 :]):
            with pytest.raises(ValueError, match="This link cannot be opened"):
                read_link(link)


@pytest.mark.parametrize(
    ("link", "reason"),
    [
        ("case2=abc", "starts with case1="),
        ("case1=é", "damaged"),
        ("case1=" + "A" * 9000, "Too large: 9,006 characters"),
        (packed(" " * 5_000_000), "Too large: 1,048,577 bytes or more"),
        (packed("[" * 100_000), "damaged"),
        (packed("{}"), "damaged"),
        (changed(0, "packet"), "not those of the graph 'packet'"),
        (changed(0, []), "not those of the graph"),
        (changed(1, [0, 10**9]), "Too large"),
        (changed(1, "01"), "The pattern must be"),
        (changed(2, {}), "not a network file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_link_is_refused_with_the_reason(link, reason):
    with pytest.raises(ValueError, match=reason):
        read_link(link)


def test_a_case_that_no_address_can_hold_says_so():
    net = dr.ConvNetwork(4, [(random.Random(0).randbytes(9000).hex(), "root", [0])])
    page = shown(Editor(from_saved(dr.SavedNetwork(net, None, None))))
    assert page["link"] == ""
    assert "as a file instead" in page["noLink"]
