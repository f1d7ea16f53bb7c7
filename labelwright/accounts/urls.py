from django.contrib.auth.views import LogoutView
from django.urls import path

from labelwright.accounts.views import joining, people, signing_in, tokens

app_name = "accounts"
urlpatterns = [
    path("sign-in/", signing_in.SignIn.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("password/", signing_in.ChangePassword.as_view(), name="password"),
    path("welcome/<str:token>/", signing_in.create_first_admin, name="first_admin"),
    path("join/<str:secret>/", joining.join, name="join"),
    path("reset/<str:uidb64>/<str:token>/", signing_in.ResetPassword.as_view(), name="reset"),
    path("tokens/", tokens.index, name="tokens"),
    path("tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke_token"),
    path("people/", people.index, name="people"),
    path("people/<int:user_id>/reset/", people.reset_link, name="reset_link"),
    path("people/<int:user_id>/active/", people.set_active, name="set_active"),
    path("people/<int:user_id>/site-admin/", people.set_site_admin, name="set_site_admin"),
]
