from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0015_what_was_looked_for"),
    ]

    operations = [
        migrations.AddField(
            model_name="ad",
            name="first_number",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="ad",
            index=models.Index(
                condition=models.Q(("first_number__isnull", False)),
                fields=["corpus", "first_number"],
                name="ad_by_row",
            ),
        ),
    ]
