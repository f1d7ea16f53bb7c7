import pytest
from django.contrib.auth.models import User
from django.test import Client

from labelwright.accounts import first_admin
from labelwright.accounts.forms import NewAccountForm
from tests.support.site import HTMX, PASSWORD

pytestmark = pytest.mark.django_db


def create_admin(link, name, password=PASSWORD):
    return Client().post(link, {"username": name, "password1": password, "password2": password}, follow=True)


def test_the_printed_link_creates_one_admin_and_signs_them_in():
    link = first_admin.link_path()
    assert "Give your data its schema back" in create_admin(link, "first").text
    assert "has been used" in create_admin(link, "second").text
    assert [(user.username, user.is_superuser) for user in User.objects.all()] == [("first", True)]


def test_no_other_link_does():
    assert "not the one" in create_admin(f"/welcome/{'0' * 32}/", "first").text
    assert not User.objects.exists()


def test_a_weak_password_is_refused():
    assert "too common" in create_admin(first_admin.link_path(), "first", "password").text
    assert not User.objects.exists()


def test_the_sign_in_page_points_to_the_link_without_giving_it_away():
    page = Client().get("/", follow=True).text
    assert "printed in the terminal" in page
    assert first_admin.link_path() not in page


def test_a_signed_out_fragment_gets_no_sign_in_page():
    response = Client().get("/", headers=HTMX)
    assert (response.status_code, response.text) == (401, "Signed out")


def test_signing_in_leads_back_to_the_page_that_was_asked_for(user):
    response = Client().post("/sign-in/?next=/password/", {"username": user.username, "password": PASSWORD})
    assert response["Location"] == "/password/"


def test_of_two_tabs_that_passed_the_link_one_creates_an_admin():
    fields = {"password1": PASSWORD, "password2": PASSWORD}
    forms = [NewAccountForm(fields | {"username": name}) for name in ("first", "second")]
    assert all(form.is_valid() for form in forms)
    assert [first_admin.create(form) for form in forms] == [User.objects.get(), None]
