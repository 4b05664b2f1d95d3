"""Lists that keep all of their columns in view on a phone."""

from typing import Any

from django.utils.html import format_html
from django.utils.text import capfirst

from recommender_app.admin.base import Section


class EditorsSection(Section):
    change_list_template = "admin/recommender_app/editors_list.html"

    class Media:
        css = {"all": ["recommender_app/admin/editing.css"]}
        js = ["recommender_app/admin/editing.js"]


def cell(label: Any, value: Any) -> str:
    """The label shows where the columns are stacked."""
    return format_html('<span class="kijk-label">{}</span> {}', capfirst(label), value)
