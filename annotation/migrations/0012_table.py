from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0011_drop_batches"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="ad",
            name="folded_text",
        ),
        migrations.RemoveField(
            model_name="suggestion",
            name="values",
        ),
        migrations.RemoveField(
            model_name="tagging",
            name="values",
        ),
    ]
