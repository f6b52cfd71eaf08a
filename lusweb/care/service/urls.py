from django.urls import path

from lusweb.care.service.page import overview_page

urlpatterns = [path("service/overview/", overview_page, name="service-overview")]
