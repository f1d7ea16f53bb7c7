import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0013_covering_digests"),
        ("imports", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="attribute",
            name="field",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="attribute",
            name="rejected_words",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="attribute",
            name="values",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="attribute",
            name="words",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="corpus",
            name="sought",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotation.attribute",
            ),
        ),
        migrations.AddField(
            model_name="pick",
            name="sought",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotation.attribute",
            ),
        ),
        migrations.AddField(
            model_name="suggestion",
            name="chances",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="tagging",
            name="amendments_seen",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tagging",
            name="first_answer",
            field=models.JSONField(null=True),
        ),
        migrations.CreateModel(
            name="Checklist",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("attribute_ids", models.JSONField()),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checklists",
                        to="annotation.corpus",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="tagging",
            name="checklist",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="annotation.checklist",
            ),
        ),
        migrations.CreateModel(
            name="Amendment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("tag", "Tag"), ("clear", "Clear"), ("keep", "Keep")], max_length=5
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("meta", models.BooleanField(default=False)),
                (
                    "ad",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="amendments",
                        to="annotation.ad",
                    ),
                ),
                (
                    "attribute",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="amendments",
                        to="annotation.attribute",
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="imports.file",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("start__lt", models.F("end"))), name="amendment_is_not_empty"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("kind__in", ["tag", "clear", "keep"])),
                        name="amendment_kind_known",
                    ),
                ],
            },
        ),
    ]
