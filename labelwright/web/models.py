from django.db import models


class SentForm(models.Model):
    """A form that the site has acted on. See `repeats.py`."""

    digest = models.CharField(primary_key=True, max_length=64, help_text="Of its id and all that it held.")
    sent_at = models.DateTimeField(auto_now_add=True, db_index=True)
    led_to = models.TextField(help_text="The path that it was redirected to, if any.")
