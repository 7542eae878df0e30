"""Quantities and lists as people type them."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plate_studio.solvers.core.units import (
    ANGLE,
    DENSITY,
    FORCE,
    FREQUENCY,
    LENGTH,
    NUMBER,
    PRESSURE,
    TIME,
    dimension_of,
    parse_quantity,
    split_list,
)

# A dimension, a value in SI, and ways to type that value.
SPELLINGS = [
    (LENGTH, 1.5e-3, ["1.5 mm", "1,5 mm", "1.5mm", " 1.5 MM ", "0,15 cm", "1.5e-3"]),
    (LENGTH, 1.5e-3, ["1500 µm", "1 500 um", "1\u202f500 μm", "1.5\xa0millimetres"]),
    (LENGTH, 0.0381, ["1 1/2 in", "1-1/2 in", '1.5"', "1½ in", "3/2 inches", "1.5″"]),
    (LENGTH, 0.003175, ["1/8 in"]),
    (LENGTH, -0.08, ["−80 mm"]),
    (LENGTH, -0.0381, ["-1 1/2 in"]),
    (LENGTH, 0.125, ["0,125 m", ".125 m"]),
    (LENGTH, 1.2345, ["1,234.5 mm", "1.234,5 mm", "1'234.5 mm"]),
    (PRESSURE, 2e11, ["200 GPa", "200 gpa", "200000 N/mm²", "2e5 MPa"]),
    (PRESSURE, 29e6 * 6894.757293168361, ["29000 ksi"]),
    (DENSITY, 7850, ["7850 kg/m^3", "7850 kg/m³", "7,85 g/cm3"]),
    (FREQUENCY, 5000, ["5 KHZ"]),
    (TIME, 5e-4, ["0.5 ms"]),
    (FORCE, 2e6, ["2 MN"]),
    (FORCE, 2e-3, ["2 mN"]),
    (ANGLE, 30, ["30°"]),
    (ANGLE, math.degrees(0.5), ["0.5 rad"]),
    (NUMBER, 0.25, ["25 %"]),
]


@pytest.mark.parametrize(
    ("text", "dimension", "value"),
    [(text, dimension, value) for dimension, value, texts in SPELLINGS for text in texts],
)
def test_a_typed_quantity_is_converted_to_si(text, dimension, value):
    assert parse_quantity(text, dimension) == pytest.approx(value, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("1,500 mm", "ambiguous.*1.500 or 1500"),
        ("2 kHz", "unit of frequency.*mm"),
        ("3 mil", "unknown unit"),
        ("3 mm 4", "unknown unit"),
        ("1.2.3 mm", "not a number"),
        ("mm", "not a number"),
        ("1/0 in", "not a finite"),
        ("1e999 m", "not a finite"),
        (math.nan, "nan is not a finite"),
        (True, "true is not a number"),
        (10**400, "too long"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_what_cannot_be_read_is_refused(value, message):
    with pytest.raises(ValueError, match=message):
        parse_quantity(value, LENGTH)


@given(st.text("0123456789 ,.-+/e'½minµ", max_size=12))
def test_any_text_gives_a_finite_number_or_a_message_that_quotes_it(text):
    try:
        assert math.isfinite(parse_quantity(text, LENGTH))
    except ValueError as error:
        assert str(error).startswith(f'"{text}" ')


@given(st.floats(1e-9, 1e4))
def test_a_formatted_value_reads_back_to_four_digits(value):
    assert parse_quantity(LENGTH.show(value), LENGTH) == pytest.approx(value, rel=5.01e-4, abs=0)


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("100,200,300", ["100", "200", "300"]),
        ("1,5 mm; 2,5 mm", ["1,5 mm", "2,5 mm"]),
        ("1,5, 2,5", ["1,5", "2,5"]),
        ("36.3 67.2\n", ["36.3", "67.2"]),
        ("1 1/2 in", ["1 1/2 in"]),
    ],
)
def test_a_typed_list_is_split_between_its_numbers(text, entries):
    assert split_list(text) == entries


def test_a_list_whose_commas_may_mark_decimals_is_refused():
    with pytest.raises(ValueError, match="may mark decimals"):
        split_list("36,3,67,2")


def test_a_dimension_is_inferred_from_units():
    assert dimension_of("1", "2") is NUMBER
    assert dimension_of("1 mm", "0.1") is LENGTH
    assert dimension_of("1 mm", "2 Hz") is None
