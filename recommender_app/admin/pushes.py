from django.forms import ModelForm

from recommender_app.admin.base import ModelAdmin, StackedInline
from recommender_app.models import Push


class PushAdmin(ModelAdmin):
    list_display = ["page", "strength"]
    list_editable = ["strength"]
    list_select_related = ["page"]
    autocomplete_fields = ["page"]
    search_fields = ["page__title", "page__path"]


class PushForm(ModelForm):  # type: ignore[type-arg]
    def has_changed(self) -> bool:
        # Django would drop a new push that keeps the default strength.
        return self.instance.pk is None or super().has_changed()


class PushInline(StackedInline):
    model = Push
    extra = 0
    form = PushForm
