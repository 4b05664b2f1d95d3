import pytest
from selectolax.lexbor import LexborHTMLParser

from recommender_app.models import Block, Evaluation, Pin
from tests.admin.conftest import ADMIN, id_of


def sorted_by(client, screen, field, sign):
    column = list(client.get(f"{ADMIN}{screen}/").context["cl"].list_display).index(field)
    page = LexborHTMLParser(client.get(f"{ADMIN}{screen}/?o={sign}{column}").text)
    return [int(cell.text().split()[-1]) for cell in page.css(f"#result_list .field-{field}")]


@pytest.mark.parametrize("sign", ["", "-"])
@pytest.mark.parametrize(
    ("screen", "field"), [("block", "matches"), ("pin", "matches"), ("evaluation", "sessions")]
)
def test_list_sorts_by_a_figure_that_is_no_column(admin_client, new, screen, field, sign):
    for pattern, sessions in (("/b/", 9), ("/*", 100), ("/nothing/", 2)):
        Block.objects.create(pattern=pattern)
        Pin.objects.create(pattern=pattern, page_id=id_of("/h/"))
        Evaluation.objects.create(result={"rows": [], "test_sessions": sessions})
    figures = sorted_by(admin_client, screen, field, sign)
    assert len(set(figures)) == 3
    assert figures == sorted(figures, reverse=bool(sign))
