from django.contrib.auth.views import LogoutView
from django.urls import path

from labelwright.accounts import views

app_name = "accounts"
urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("password/", views.ChangePassword.as_view(), name="password"),
    path("welcome/<str:token>/", views.create_first_admin, name="first_admin"),
]
