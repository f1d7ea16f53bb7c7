from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0012_table")]

    operations = [
        migrations.RemoveIndex("ad", "ad_by_digest"),
        migrations.AddIndex(
            "ad", models.Index(fields=["corpus", "digest", "number", "duplicate"], name="ad_by_digest")
        ),
    ]
