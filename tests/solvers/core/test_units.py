import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plate_studio.solvers.core import units
from plate_studio.solvers.core.units import LENGTH, parse_quantity


@pytest.mark.parametrize(
    ("text", "dimension", "value"),
    [
        *(
            (t, "LENGTH", 1.5e-3)
            for t in ("1.5 mm", "1,5 mm", "1.5mm", " 1.5 MM ", "0,15 cm", "1.5e-3")
        ),
        *(
            (t, "LENGTH", 1.5e-3)
            for t in ("1500 µm", "1 500 um", "1\u202f500 μm", "1.5\xa0millimetres")
        ),
        *(
            (t, "LENGTH", 0.0381)
            for t in ("1 1/2 in", "1-1/2 in", '1.5"', "1½ in", "3/2 inches", "1.5″")
        ),
        ("1/8 in", "LENGTH", 0.003175),
        ("−80 mm", "LENGTH", -0.08),
        ("-1 1/2 in", "LENGTH", -0.0381),
        ("0,125 m", "LENGTH", 0.125),
        (".5 m", "LENGTH", 0.5),
        *((t, "LENGTH", 1.2345) for t in ("1,234.5 mm", "1.234,5 mm", "1'234.5 mm")),
        *((t, "PRESSURE", 2e11) for t in ("200 GPa", "200 gpa", "200000 N/mm²", "2e5 MPa")),
        ("29000 ksi", "PRESSURE", 1.99948e11),
        *((t, "DENSITY", 7850) for t in ("7850 kg/m^3", "7850 kg/m³", "7,85 g/cm3")),
        ("5 KHZ", "FREQUENCY", 5000),
        ("0.5 ms", "TIME", 5e-4),
        ("2 MN", "FORCE", 2e6),
        ("2 mN", "FORCE", 2e-3),
        ("30°", "ANGLE", 30),
        ("0.5 rad", "ANGLE", math.degrees(0.5)),
        ("25 %", "NUMBER", 0.25),
    ],
)
def test_quantities_as_people_type_them(text, dimension, value):
    assert parse_quantity(text, getattr(units, dimension)) == pytest.approx(value, rel=1e-5)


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
)
def test_what_cannot_be_read_is_refused(value, message):
    with pytest.raises(ValueError, match=message):
        parse_quantity(value, LENGTH)


@given(st.text("0123456789 ,.-+/e'½minµ", max_size=12))
def test_any_text_gives_a_finite_number_or_a_message(text):
    try:
        assert math.isfinite(parse_quantity(text, LENGTH))
    except ValueError as error:
        assert str(error).startswith('"')


@given(st.floats(1e-9, 1e4))
def test_what_is_shown_reads_back(value):
    assert parse_quantity(LENGTH.show(value), LENGTH) == pytest.approx(value, rel=1e-3)
