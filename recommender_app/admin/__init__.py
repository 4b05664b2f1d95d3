from django.contrib import admin

from recommender_app.admin.faults import FaultAdmin
from recommender_app.admin.pages import PageAdmin
from recommender_app.admin.pushes import PushAdmin
from recommender_app.models import Fault, Page, Push

admin.site.register(Page, PageAdmin)
admin.site.register(Push, PushAdmin)
admin.site.register(Fault, FaultAdmin)
