import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plate_studio.solvers.scene.formula import MAX_DEPTH, MAX_LENGTH, parse_formula

X, Y = 0.6, -0.8


def at(text):
    return parse_formula(text)(np.array([complex(X, Y)]))[0]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-x^2", -0.36), ("2^3^2", 512), ("2^-1", 0.5), ("x**2 - y**2", -0.28), ("8 / 4 / 2", 1),
        ("1 - 2 - 3", -4), ("r", 1), ("theta", math.atan2(Y, X)), ("2x(y + 1)", 0.24),
        ("SIN(X)", math.sin(X)), ("x² − y²", -0.28), ("2π × r⁻¹", 2 * math.pi), ("√(4)", 2),
        ("1,5 * x", 0.9), ("sin(0,5)", math.sin(0.5)), ("atan2(1,1)", math.pi / 4),
        ("max(1.5; x)", 1.5), ("1E-3 + .5", 0.501), ("arccos(x)", math.acos(X)), ("ln(e)", 1),
        ("(x > 0) + (y >= 0)", 1), ("x\u00a0+\r\n\ty", -0.2), ("[x + 1] * 2", 3.2),
        ("2xy^2", 0.768),
    ],
)  # fmt: skip
def test_formulas_are_read_as_people_write_them(text, value):
    assert at(text) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("__import__('os').getcwd()", "is not known"), ("x.real", "stands where"),
        ("sine(x)", '"sin"'), ("sin x", "needs brackets"), ("(x", "closing bracket"),
        ("x +", "it ends"), ("", "it ends"), ("1 / 2x", "unclear"), ("2 3", "an operator"),
        ("e^-2x", "in the power"), ("sin²(x)", "after the brackets"),
        ("max(1,5, 2)", "decimals with a point"), ("atan2(y)", "Add one"),
        ("x+" * MAX_LENGTH, "characters"), ("-" * 100 + "x", "nest"), ("2^" * 100 + "2", "nest"),
        ("(" * 1000 + "x" + ")" * 1000, f"over {MAX_DEPTH} deep"),
    ],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_a_fault_is_named(text, said):
    with pytest.raises(ValueError, match=said):
        parse_formula(text)


def test_long_sums_and_huge_powers_need_no_depth_and_no_time():
    assert at("+".join("x" * 1999)) == pytest.approx(1999 * X)
    assert at("9^9^9^9") == math.inf


_JOINS = {"+": np.add, "-": np.subtract, "*": np.multiply}
_trees = st.recursive(
    st.sampled_from([("x", X), ("y", Y)]) | st.floats(0, 9).map(lambda v: (repr(abs(v)), v)),
    lambda inner: (
        st.builds(
            lambda a, sign, b: (f"({a[0]} {sign} {b[0]})", _JOINS[sign](a[1], b[1])),
            inner, st.sampled_from(list(_JOINS)), inner,
        )
        | inner.map(lambda a: (f"tanh({a[0]})", np.tanh(a[1])))
    ),
    max_leaves=12,
)  # fmt: skip


@given(_trees)
def test_a_written_tree_reads_back(tree):
    assert at(tree[0]) == pytest.approx(tree[1])


@given(st.lists(st.sampled_from([*"xyre+-*/^()<,;.012 ²θ٣½", "sin", "max", "e9"]), max_size=12))
def test_any_text_is_a_formula_or_a_plain_refusal(parts):
    try:
        formula = parse_formula(text := "".join(parts))
    except ValueError as refusal:
        assert str(refusal).endswith((".", "?")), text
    else:
        assert formula(np.zeros(3, complex)).shape == (3,)
