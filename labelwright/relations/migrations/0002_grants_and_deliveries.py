import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("projects", "0001_initial"),
        ("relations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="FormatChoice",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("format", models.CharField(max_length=20)),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("connection", models.TextField()),
                ("table", models.TextField()),
                ("table_id", models.TextField(blank=True)),
                ("transaction_id", models.TextField(blank=True)),
                ("committed", models.BooleanField(default=False, help_text="False until that is known.")),
                ("digests", models.BinaryField(default=b"", help_text="Two for each row.")),
                (
                    "complete",
                    models.BooleanField(
                        default=True,
                        help_text="False if the table may have been sent rows of which there is no digest.",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ConnectionGrant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("connection", models.TextField()),
                ("access", models.CharField(choices=[("read", "Read"), ("write", "Write")], max_length=5)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="connection_grants",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "connection", "access"), name="access_granted_once"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("access__in", ["read", "write"])), name="access_known"
                    ),
                ],
            },
        ),
    ]
