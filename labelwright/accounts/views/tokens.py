from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from labelwright.accounts import tokens
from labelwright.accounts.forms import TokenForm
from labelwright.web.requests import Request


@require_http_methods(["GET", "POST"])
def index(request: Request) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), ""
    if form.is_valid():
        secret, form = tokens.issue(request.user, form.cleaned_data["name"]), TokenForm()
    context = {"form": form, "secret": secret, "tokens": request.user.api_tokens.order_by("pk")}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke(request: Request, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.api_tokens, pk=token_id).delete()
    return redirect("accounts:tokens")
