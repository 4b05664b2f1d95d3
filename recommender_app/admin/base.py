from typing import TYPE_CHECKING, Any

from django.contrib import admin

# The admin's classes are generic only to a type checker.
if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
    StackedInline = admin.StackedInline[Any, Any]
else:
    ModelAdmin = admin.ModelAdmin
    StackedInline = admin.StackedInline
