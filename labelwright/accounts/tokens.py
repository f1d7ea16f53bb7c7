"""Personal tokens for the JSON API. A token may do what its user may."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from labelwright.accounts.models import ApiToken
from labelwright.web.secrets import digest, new_secret


def issue(user: User, name: str) -> str:
    secret = new_secret("lw_")
    ApiToken.objects.create(user=user, name=name, digest=digest(secret))
    return secret


def owner(secret: str) -> User | None:
    token = (
        ApiToken.objects.filter(digest=digest(secret), user__is_active=True).select_related("user").first()
    )
    if token is None:
        return None
    now = timezone.now()
    # Not at each request, so that reading through the API takes no write lock.
    if not token.last_used_at or now - token.last_used_at > timedelta(minutes=5):
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user
