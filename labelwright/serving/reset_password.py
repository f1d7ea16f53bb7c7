import click

from labelwright.errors import LabelwrightError
from labelwright.serving.startup import prepare_database, start_django


@click.command()
@click.argument("username")
def reset_password(username: str) -> None:
    """Print a link for choosing a new password.

    \b
    Example:
      labelwright reset-password admin
    """
    start_django()
    prepare_database()
    from django.conf import settings
    from django.contrib.auth.models import User

    from labelwright.accounts import people

    person = User.objects.filter(username=username).first()
    if person is None:
        admins = ", ".join(User.objects.filter(is_superuser=True).values_list("username", flat=True))
        raise LabelwrightError(
            f"There is no account named {username!r}. Site admins: {admins or 'none yet'}."
        )
    click.echo((settings.PUBLIC_ORIGIN or "http://127.0.0.1:8000") + people.reset_path(person))
