"""The screen of one page: what it shows, and what its buttons do. A door gives it a frame and addresses."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from recommender_app.catalogue.withdrawal import set_withdrawn
from recommender_app.editing import changes
from recommender_app.editing.forms import ChoicesForm, PinForm, RelatedForm, hint_for
from recommender_app.editing.page_parts import PageParts
from recommender_app.editing.pushing import PushForm, Wish
from recommender_app.jobs import rollup
from recommender_app.models import Block, Page
from recommender_app.reports.pages import find_pages

CHOICES = 8
# Whoever may make a rule must be able to find its page.
SEEING = ["view_page", "change_page"]
SEEING += [f"{verb}_{rule}" for verb in ("add", "change") for rule in ("push", "pin", "related")]


def may(request: HttpRequest, *permissions: str) -> bool:
    """Whether the user has any of these."""
    return any(request.user.has_perm(f"recommender_app.{one}") for one in permissions)


class PageScreen:
    def __init__(self, request: HttpRequest, page: Page, log: Callable[[str], object]) -> None:
        if not may(request, *SEEING):
            raise PermissionDenied
        self.request, self.page, self.log, self.parts = request, page, log, PageParts(page)
        self.do = request.POST.get("do", "")
        self.data = request.POST.copy()
        self.data["page"] = str(page.pk)

    @cached_property
    def allowed(self) -> dict[str, bool]:
        """Each button, by the name of its method, and whether this user may press it."""
        permissions = {
            "push": "change_push" if self.parts.push else "add_push",
            "end_push": "change_push",
            "pin": "add_pin",
            "unpin": "delete_pin",
            "relate": "add_related",
            "unrelate": "delete_related",
            "block": "change_page",
            "unblock": "change_page",
            "remove_block": "delete_block",
            "choose": "change_page",
        }
        return {name: may(self.request, permission) for name, permission in permissions.items()}

    def answer(self) -> HttpResponse | None:
        """Does what was posted. None means that the screen is to be shown, maybe with a form's errors."""
        if self.request.method != "POST":
            return None
        if not self.allowed.get(self.do):
            raise PermissionDenied
        if "hint" in self.data:
            return self._hint()
        if not (done := getattr(self, self.do)()):
            return None
        self.log(done)
        messages.success(self.request, done)
        return HttpResponseRedirect(self.request.get_full_path())

    def context(self) -> dict[str, Any]:
        rollup.catch_up_latest()
        return {
            "parts": self.parts,
            "card": self.parts.card(self.request.get_host()),
            "allowed": self.allowed,
            "forms": self.forms,
            "opened": self.do,
            "search": self.data.get("search", ""),
            "found": self.found,
        }

    @cached_property
    def found(self) -> list[Page]:
        pages = find_pages(self.data.get("search", ""), CHOICES + 1)
        return [page for page in pages if page != self.page][:CHOICES]

    @cached_property
    def forms(self) -> dict[str, Any]:
        def form(name: str, kind: type[BaseForm], **options: Any) -> BaseForm:
            data = self.data if self.do == name else None
            return kind(data, auto_id=f"kijk-{name}-%s", label_suffix="", **options)

        own = {"own_title": self.page.own_title, "may_be_tip": self.page.may_be_tip}
        return {
            "push": form("push", PushForm, instance=self.parts.read_push()),
            "pin": form("pin", PinForm),
            "relate": form("relate", RelatedForm),
            "choose": form("choose", ChoicesForm, initial=own),
        }

    def push(self) -> str:
        return _("The push is saved.") if self._save("push") else ""

    def end_push(self) -> str:
        if self.parts.push:
            changes.end_now(self.parts.push)
        return _("The push has ended. Its results are kept.")

    def pin(self) -> str:
        return f"{_('The page is pinned.')} {self.forms['pin'].reach()}" if self._save("pin") else ""

    def unpin(self) -> str:
        self.parts.pin_rows.filter(pk=self._rule_id()).delete()
        return _("The pin is removed.")

    def relate(self) -> str:
        if "target" not in self.data:  # the editor has only searched so far
            return ""
        return _("The related page is added.") if self._save("relate") else ""

    def unrelate(self) -> str:
        self.parts.related_rows.filter(pk=self._rule_id()).delete()
        return _("The related page is removed.")

    def block(self) -> str:
        if not self.parts.facts.is_blocked(self.page):
            set_withdrawn(Page.objects.filter(pk=self.page.pk), True)
        return _("The page is blocked.")

    def unblock(self) -> str:
        set_withdrawn(Page.objects.filter(pk=self.page.pk), False)
        if staying := changes.lift_blocks(self.parts.facts, self.page, self.allowed["remove_block"]):
            messages.warning(self.request, staying)
            return _("The page's own block is removed.")
        return _("The page is no longer blocked.")

    def remove_block(self) -> str:
        Block.objects.filter(pk=self._rule_id()).delete()
        return _("The block is removed.")

    def choose(self) -> str:
        if not (form := self.forms["choose"]).is_valid():
            return ""
        changes.describe_page(self.page, **form.cleaned_data)
        return _("Your choices for this page are saved.")

    def _save(self, name: str) -> bool:
        if is_valid := bool(self.forms[name].is_valid()):
            changes.save_once(self.forms[name].instance)
        return is_valid

    def _rule_id(self) -> int:
        if not (given := self.request.POST.get("rule", "")).isdecimal() or len(given) > 9:
            raise BadRequest
        return int(given)

    def _hint(self) -> HttpResponse:
        if self.do == "push":
            return hint(self.request, "forecast", wish=Wish(self.data))
        if self.do == "pin":
            return hint(self.request, "reach", reach=hint_for(self.forms["pin"]))
        return hint(self.request, "found", found=self.found, search=self.data.get("search"))


def hint(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    """A piece of HTML that `editing.js` puts in a form while it is being filled in."""
    return TemplateResponse(request, f"recommender_app/editing/{name}.html", context)
