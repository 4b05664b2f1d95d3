"""Wagtail imports this module of every installed app."""

from importlib import import_module

from django.apps import apps

if apps.is_installed("wagtail.admin"):
    import_module("recommender_app.integrations.wagtail_admin")
